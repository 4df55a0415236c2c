/** A run's table and chart. */
@NullMarked
package io.accelport.benchmarks.report;

import org.jspecify.annotations.NullMarked;
