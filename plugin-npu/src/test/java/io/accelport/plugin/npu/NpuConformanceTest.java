package io.accelport.plugin.npu;

import io.accelport.doubles.DriverDouble;
import io.accelport.doubles.Vendor;
import io.accelport.spi.BackendProvider;
import io.accelport.vendortests.DoubleConformance;

class NpuConformanceTest extends DoubleConformance {
    @Override
    public BackendProvider provider() {
        return new NpuProvider();
    }

    @Override
    protected DriverDouble.Builder driver() {
        return DriverDouble.builder(Vendor.NPU);
    }
}
