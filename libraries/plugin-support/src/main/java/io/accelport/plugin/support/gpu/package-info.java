/**
 * The logic that CUDA and HIP share. HIP copies the shapes and the flags of most CUDA calls, so each plugin declares
 * {@link io.accelport.plugin.support.gpu.GpuCalls} under its own symbols, and keeps what differs to itself.
 */
@NullMarked
package io.accelport.plugin.support.gpu;

import org.jspecify.annotations.NullMarked;
