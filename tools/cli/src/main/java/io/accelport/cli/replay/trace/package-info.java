/** Reads allocation traces. */
@NullMarked
package io.accelport.cli.replay.trace;

import org.jspecify.annotations.NullMarked;
