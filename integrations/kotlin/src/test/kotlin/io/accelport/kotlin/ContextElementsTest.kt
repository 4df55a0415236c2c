package io.accelport.kotlin

import io.accelport.spi.BadArgumentException
import io.accelport.spi.DeviceLostException
import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.async
import kotlinx.coroutines.awaitAll
import kotlinx.coroutines.launch
import kotlinx.coroutines.runBlocking
import kotlinx.coroutines.withContext
import kotlinx.coroutines.yield
import org.assertj.core.api.Assertions.assertThat
import org.junit.jupiter.api.Test
import org.junit.jupiter.api.assertThrows

class ContextElementsTest : SimulatedTest() {
    @Test
    fun `each coroutine keeps its own stream and driver binding across dispatchers`(): Unit = runBlocking {
        List(20) { index ->
                val own = port.device("sim:${index % 2}").newStream()
                async(Dispatchers.Default + own.asContextElement()) {
                    for (dispatcher in listOf(Dispatchers.IO, Dispatchers.Unconfined, Dispatchers.Default)) {
                        withContext(dispatcher) {
                            own.await()
                            assertThat(port.currentDevice()).containsSame(own.device())
                            assertThat(own.device().currentStream()).isSameAs(own)
                            assertThat(sim.boundDevice()).hasValue(index % 2)
                        }
                    }
                }
            }
            .awaitAll()
    }

    @Test
    fun `a suspended coroutine leaves nothing current on its thread`(): Unit = runBlocking {
        launch(stream.asContextElement()) { yield() }
        yield()
        assertThat(port.currentDevice()).isEmpty()
        assertThat(sim.boundDevice()).isEmpty()
    }

    @Test
    fun `elements nest as guards do, before and after a suspension`(): Unit = runBlocking {
        val far = port.device("sim:1").newStream()
        withContext(stream.asContextElement()) {
            withContext(far.asContextElement()) {
                withContext(device.asContextElement()) {
                    repeat(2) {
                        assertThat(port.currentDevice()).containsSame(device)
                        assertThat(device.currentStream()).isSameAs(stream)
                        assertThat(far.device().currentStream()).isSameAs(far)
                        yield()
                    }
                }
                assertThat(port.currentDevice()).containsSame(far.device())
            }
            assertThat(port.currentDevice()).containsSame(device)
        }
        assertThat(port.currentDevice()).isEmpty()
    }

    @Test
    fun `a coroutine whose device is lost still resumes, and hears of it`() {
        assertThrows<DeviceLostException> {
            runBlocking(stream.asContextElement()) {
                sim.injectIllegalAccess(0)
                runCatching { stream.synchronize() }
                yield()
                device.currentStream().allocate(8)
            }
        }
    }

    @Test
    fun `a closed stream makes no element`() {
        stream.close()
        assertThrows<BadArgumentException> { stream.asContextElement() }
    }
}
