package io.accelport.kotlin

import io.accelport.plugin.host.HostProvider
import io.accelport.registry.BackendEvent
import io.accelport.spi.kernel.Kernels
import io.accelport.spi.memory.PeerAccess
import kotlinx.coroutines.CoroutineStart.UNDISPATCHED
import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.async
import kotlinx.coroutines.cancelAndJoin
import kotlinx.coroutines.flow.first
import kotlinx.coroutines.launch
import kotlinx.coroutines.runBlocking
import kotlinx.coroutines.withContext
import org.assertj.core.api.Assertions.assertThat
import org.junit.jupiter.api.Test
import org.junit.jupiter.api.assertThrows

class ScopesTest : SimulatedTest() {
    @Test
    fun `a cancellation closes the stream, the pool and the buffer of its scopes`(): Unit = runBlocking {
        val before = port.openHandles.size
        val request =
            launch(start = UNDISPATCHED) {
                device.withStream {
                    device.memory.withPool { pool ->
                        pool.withRouting(this) {
                            withBuffer(1.KiB) { buffer ->
                                assertThat(pool.liveAddresses).containsExactly(buffer.address)
                                sim.pause(0, nativeHandle)
                                fill(buffer, 1)
                                await()
                            }
                        }
                    }
                }
            }
        assertThat(port.openHandles).hasSizeGreaterThan(before)

        request.cancelAndJoin()

        sim.resumeAll()
        assertThat(port.openHandles).hasSize(before)
    }

    @Test
    fun `a guard lasts for its block, and a current stream across threads`(): Unit = runBlocking {
        assertThat(device.guard { port.currentDevice }).isSameAs(device)
        assertThat(stream.guard { device.currentStream }).isSameAs(stream)
        assertThat(stream.withCurrent { withContext(Dispatchers.IO) { device.currentStream } }).isSameAs(stream)
        assertThat(port.currentDevice).isNull()
    }

    @Test
    fun `sizes are exact, and one that cannot be had gives null`() {
        assertThat(3.GiB).isEqualTo(3_221_225_472)
        assertThrows<ArithmeticException> { Long.MAX_VALUE.KiB }

        device.memory.budget = 2.MiB

        assertThat(stream.allocateOrNull(64.MiB)).isNull()
        assertThat(stream.allocateOrNull(1.KiB)?.size).isEqualTo(1024)
    }

    @Test
    fun `capabilities are named by their type, and events give durations`() {
        assertThat(device.supports<PeerAccess>()).isTrue()
        assertThat(device.supports<Kernels>()).isFalse()
        assertThat(device.withCapability { peers: PeerAccess -> peers.canAccess(0, 1) }).isTrue()

        val start = stream.recordTimed()
        stream.fill(stream.allocate(8), 1)
        val end = stream.recordTimed().apply { synchronize() }
        assertThat((end - start).inWholeNanoseconds).isEqualTo(end.elapsedSince(start).toNanos())
    }

    @Test
    fun `an arrival reaches a flow`(): Unit = runBlocking {
        val event = async(Dispatchers.Unconfined) { port.backendEvents().first { it.backend.type.name == "host" } }

        port.install(HostProvider())

        assertThat(event.await().kind).isEqualTo(BackendEvent.Kind.ARRIVED)
    }
}
