/** A future against a blocking wait. */
@NullMarked
package io.accelport.benchmarks.futures;

import org.jspecify.annotations.NullMarked;
