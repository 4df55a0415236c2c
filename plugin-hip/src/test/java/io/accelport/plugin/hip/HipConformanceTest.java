package io.accelport.plugin.hip;

import io.accelport.doubles.DriverDouble;
import io.accelport.doubles.Vendor;
import io.accelport.spi.BackendProvider;
import io.accelport.vendortests.DoubleConformance;

/** The rules against the behaviour of release 7.0. Release 6.3 itself runs them in {@link AmdRuntimeTest}. */
class HipConformanceTest extends DoubleConformance {
    @Override
    public BackendProvider provider() {
        return new HipProvider();
    }

    @Override
    protected DriverDouble.Builder driver() {
        return DriverDouble.builder(Vendor.HIP).set("version", HipPluginTest.RELEASE_7);
    }
}
