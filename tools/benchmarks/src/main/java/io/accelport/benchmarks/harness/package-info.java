/** Runs JMH and other programs, and holds their figures against targets. */
@NullMarked
package io.accelport.benchmarks.harness;

import org.jspecify.annotations.NullMarked;
