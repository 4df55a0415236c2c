/** Reads PyTorch memory snapshots, and rebuilds the state at the start of their history. */
@NullMarked
package io.accelport.cli.replay.recording;

import org.jspecify.annotations.NullMarked;
