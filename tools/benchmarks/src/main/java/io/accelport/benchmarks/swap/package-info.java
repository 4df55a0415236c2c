/** Requests during swaps, beside requests between swaps. */
@NullMarked
package io.accelport.benchmarks.swap;

import org.jspecify.annotations.NullMarked;
