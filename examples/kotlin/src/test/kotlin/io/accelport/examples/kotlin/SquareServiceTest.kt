package io.accelport.examples.kotlin

import io.accelport.kotlin.*
import kotlinx.coroutines.runBlocking
import org.assertj.core.api.Assertions.assertThat
import org.junit.jupiter.api.Test

class SquareServiceTest {
    @Test
    fun `requests that are not cancelled get right answers, and none leaks`(): Unit = runBlocking {
        accelport().use { port ->
            val device = port.device("host:0")

            assertThat(serveClients(device)).isEqualTo(16 * 20)

            assertThat(port.openHandles).isEmpty()
            device.synchronize()
            device.memory.emptyCache()
            assertThat(device.memory.snapshot().segments()).isEmpty()
        }
    }
}
