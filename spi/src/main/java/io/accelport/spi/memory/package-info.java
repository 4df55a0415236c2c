/** Optional kinds of memory. The terms of {@link io.accelport.spi} apply. */
@NullMarked
package io.accelport.spi.memory;

import org.jspecify.annotations.NullMarked;
