package io.accelport.plugin.bang;

import io.accelport.doubles.DriverDouble;
import io.accelport.doubles.Vendor;
import io.accelport.spi.BackendProvider;
import io.accelport.vendortests.DoubleConformance;

class BangConformanceTest extends DoubleConformance {
    @Override
    public BackendProvider provider() {
        return new BangProvider();
    }

    @Override
    protected DriverDouble.Builder driver() {
        return DriverDouble.builder(Vendor.BANG);
    }
}
