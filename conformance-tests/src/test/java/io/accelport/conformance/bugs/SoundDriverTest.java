package io.accelport.conformance.bugs;

import io.accelport.conformance.BackendConformance;
import io.accelport.spi.BackendProvider;
import org.junit.jupiter.api.Tag;

/** Without a bug, the driver that the bugs are made from passes. */
@Tag("slow")
class SoundDriverTest implements BackendConformance {
    @Override
    public BackendProvider provider() {
        return new BuggyPlugin(SoundDriver.class);
    }

    @Override
    public double effort() {
        return 0.1;
    }

    @Override
    public long memoryLimit() {
        return 6L << 30;
    }
}
