/** The bytes of a frame, and their way to and from devices. Not exported; see docs/wire-format.md. */
@NullMarked
package io.accelport.transport.internal.wire;

import org.jspecify.annotations.NullMarked;
