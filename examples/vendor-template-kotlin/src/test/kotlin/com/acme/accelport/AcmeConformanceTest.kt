package com.acme.accelport

import io.accelport.conformance.BackendConformance

class AcmeConformanceTest : BackendConformance {
    override fun provider() = AcmeProvider()
}
