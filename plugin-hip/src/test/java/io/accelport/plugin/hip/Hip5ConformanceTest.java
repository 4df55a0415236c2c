package io.accelport.plugin.hip;

import io.accelport.doubles.DriverDouble;
import io.accelport.doubles.Vendor;
import io.accelport.spi.BackendProvider;
import io.accelport.vendortests.DoubleConformance;
import org.junit.jupiter.api.Tag;

/** The same rules against the behaviour of release 5.2. */
@Tag("slow")
class Hip5ConformanceTest extends DoubleConformance {
    @Override
    public BackendProvider provider() {
        return new HipProvider();
    }

    @Override
    protected DriverDouble.Builder driver() {
        return DriverDouble.builder(Vendor.HIP).hip5();
    }
}
