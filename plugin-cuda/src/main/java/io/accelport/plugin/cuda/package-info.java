/** NVIDIA GPUs, through the CUDA driver API and NCCL. */
@NullMarked
package io.accelport.plugin.cuda;

import org.jspecify.annotations.NullMarked;
