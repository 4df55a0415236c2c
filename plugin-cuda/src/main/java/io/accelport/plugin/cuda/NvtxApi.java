package io.accelport.plugin.cuda;

import io.accelport.plugin.support.Symbol;
import io.accelport.plugin.support.gpu.RangeCalls;

/** NVTX, which passes ranges on to Nsight. */
interface NvtxApi extends RangeCalls {
    @Override
    @Symbol("nvtxRangeStartA")
    long startRange(long name);

    @Override
    @Symbol("nvtxRangeEnd")
    void endRange(long range);
}
