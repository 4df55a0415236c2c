package com.acme.accelport;

import io.accelport.conformance.BackendConformance;
import io.accelport.spi.BackendProvider;

class AcmeConformanceTest implements BackendConformance {
    @Override
    public BackendProvider provider() {
        return new AcmeProvider();
    }
}
