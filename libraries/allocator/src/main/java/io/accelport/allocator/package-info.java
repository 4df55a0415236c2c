/** The values that describe an allocator to its users. */
@NullMarked
package io.accelport.allocator;

import org.jspecify.annotations.NullMarked;
