package io.accelport.plugin.hip;

import io.accelport.plugin.support.Symbol;
import io.accelport.plugin.support.gpu.RangeCalls;

/** ROCTx, which passes ranges on to rocprof. */
interface RoctxApi extends RangeCalls {
    @Override
    @Symbol("roctxRangeStartA")
    long startRange(long name);

    @Override
    @Symbol("roctxRangeStop")
    void endRange(long range);
}
