/** A simulated driver for tests, controlled through {@link io.accelport.plugin.sim.Simulator}. */
@NullMarked
package io.accelport.plugin.sim;

import org.jspecify.annotations.NullMarked;
