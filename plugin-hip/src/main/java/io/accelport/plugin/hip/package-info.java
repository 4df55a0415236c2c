/** AMD GPUs, through the HIP runtime and RCCL. */
@NullMarked
package io.accelport.plugin.hip;

import org.jspecify.annotations.NullMarked;
