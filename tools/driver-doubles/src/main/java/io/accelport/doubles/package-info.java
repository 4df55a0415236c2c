/**
 * Builds and controls the fake drivers: C libraries that export a vendor's real symbols and run on the CPU. Start at
 * {@link io.accelport.doubles.DriverDouble}.
 */
@NullMarked
package io.accelport.doubles;

import org.jspecify.annotations.NullMarked;
