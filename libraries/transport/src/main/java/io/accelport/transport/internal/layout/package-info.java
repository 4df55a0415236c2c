/** The geometry of a tensor's elements. */
@NullMarked
package io.accelport.transport.internal.layout;

import org.jspecify.annotations.NullMarked;
