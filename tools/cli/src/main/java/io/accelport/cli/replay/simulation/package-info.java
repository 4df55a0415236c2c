/** Runs the real allocator on a simulated device. */
@NullMarked
package io.accelport.cli.replay.simulation;

import org.jspecify.annotations.NullMarked;
