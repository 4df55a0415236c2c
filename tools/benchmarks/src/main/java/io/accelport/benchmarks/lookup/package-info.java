/** Lookups and guards. */
@NullMarked
package io.accelport.benchmarks.lookup;

import org.jspecify.annotations.NullMarked;
