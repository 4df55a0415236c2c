/** The throughput and latency of pipes. */
@NullMarked
package io.accelport.benchmarks.pipe;

import org.jspecify.annotations.NullMarked;
