/** The cost of reaching a native driver. */
@NullMarked
package io.accelport.benchmarks.driver;

import org.jspecify.annotations.NullMarked;
