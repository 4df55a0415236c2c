/** Allocator events in a compact form that can be run many times. */
@NullMarked
package io.accelport.cli.replay.workload;

import org.jspecify.annotations.NullMarked;
