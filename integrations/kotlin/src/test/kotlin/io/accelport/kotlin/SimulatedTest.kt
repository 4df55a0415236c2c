package io.accelport.kotlin

import io.accelport.plugin.sim.Simulator
import io.accelport.runtime.Accelport
import io.accelport.runtime.Device
import io.accelport.runtime.DeviceStream
import org.assertj.core.api.Assertions.assertThat
import org.junit.jupiter.api.AfterEach

abstract class SimulatedTest {
    protected val sim: Simulator = Simulator.builder().devices(2).build()
    protected val port: Accelport = Accelport.open { it.onlyGivenProviders().provider(sim.provider()).onLeak {} }
    protected val device: Device = port.device("sim:0")
    protected val stream: DeviceStream = device.newStream()

    @AfterEach
    fun nothingIsMisusedOrLeft() {
        port.close()
        assertThat(sim.violations()).isEmpty()
        assertThat(sim.bytesHeld()).isZero()
        assertThat(sim.liveEvents()).isZero()
    }
}
