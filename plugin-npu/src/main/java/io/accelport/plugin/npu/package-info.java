/** Huawei Ascend NPUs, through AscendCL and HCCL. */
@NullMarked
package io.accelport.plugin.npu;

import org.jspecify.annotations.NullMarked;
