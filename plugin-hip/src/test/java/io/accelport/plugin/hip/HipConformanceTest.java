package io.accelport.plugin.hip;

import io.accelport.doubles.DriverDouble;
import io.accelport.doubles.Vendor;
import io.accelport.spi.BackendProvider;
import io.accelport.vendortests.DoubleConformance;

class HipConformanceTest extends DoubleConformance {
    @Override
    public BackendProvider provider() {
        return new HipProvider();
    }

    @Override
    protected DriverDouble.Builder driver() {
        return DriverDouble.builder(Vendor.HIP);
    }
}
