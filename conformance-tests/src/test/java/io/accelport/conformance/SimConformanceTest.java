package io.accelport.conformance;

import io.accelport.plugin.sim.SimProvider;
import io.accelport.spi.BackendProvider;
import java.util.Map;

class SimConformanceTest implements QuickConformance {
    @Override
    public BackendProvider provider() {
        return new SimProvider();
    }

    @Override
    public Map<String, String> options() {
        return Map.of("devices", "2");
    }
}
