/** A vendor's library for communication among devices. The terms of {@link io.accelport.spi} apply. */
@NullMarked
package io.accelport.spi.collective;

import org.jspecify.annotations.NullMarked;
