package io.accelport.conformance;

import io.accelport.plugin.host.HostProvider;
import io.accelport.spi.BackendProvider;
import java.util.Map;
import org.junit.jupiter.api.Tag;

@Tag("jdk25")
@Tag("slow")
class HostConformanceTest implements BackendConformance {
    @Override
    public double effort() {
        return 0.05;
    }

    @Override
    public BackendProvider provider() {
        return new HostProvider();
    }

    @Override
    public Map<String, String> options() {
        return Map.of("devices", "2");
    }
}
