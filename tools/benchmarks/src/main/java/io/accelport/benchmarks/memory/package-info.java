/** The allocator's speed and waste. */
@NullMarked
package io.accelport.benchmarks.memory;

import org.jspecify.annotations.NullMarked;
