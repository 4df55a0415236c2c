package io.accelport.plugin.cuda;

import io.accelport.doubles.DriverDouble;
import io.accelport.doubles.Vendor;
import io.accelport.spi.BackendProvider;
import io.accelport.vendortests.DoubleConformance;

class CudaConformanceTest extends DoubleConformance {
    @Override
    public BackendProvider provider() {
        return new CudaProvider();
    }

    @Override
    protected DriverDouble.Builder driver() {
        return DriverDouble.builder(Vendor.CUDA);
    }
}
