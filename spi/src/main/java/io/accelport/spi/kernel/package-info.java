/** Running code on a device. The terms of {@link io.accelport.spi} apply. */
@NullMarked
package io.accelport.spi.kernel;

import org.jspecify.annotations.NullMarked;
