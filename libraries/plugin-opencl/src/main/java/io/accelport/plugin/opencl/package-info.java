/** Devices of any OpenCL driver that has shared virtual memory, which gives buffers real addresses. */
@NullMarked
package io.accelport.plugin.opencl;

import org.jspecify.annotations.NullMarked;
