package io.accelport.kotlin

import io.accelport.spi.DeviceLostException
import java.nio.ByteBuffer
import kotlinx.coroutines.CoroutineStart.UNDISPATCHED
import kotlinx.coroutines.async
import kotlinx.coroutines.awaitCancellation
import kotlinx.coroutines.cancelAndJoin
import kotlinx.coroutines.launch
import kotlinx.coroutines.runBlocking
import kotlinx.coroutines.yield
import org.assertj.core.api.Assertions.assertThat
import org.junit.jupiter.api.BeforeEach
import org.junit.jupiter.api.Test

/** Each test has one thread, so an await that blocked it would never let the test go on. */
class AwaitingTest : SimulatedTest() {
    private val buffer = stream.allocate(8)
    private val direct = ByteBuffer.allocateDirect(8)

    @BeforeEach
    fun holdBackAFill() {
        sim.pause(0, stream.nativeHandle())
        stream.fill(buffer, 7)
    }

    @Test
    fun `a stream and an event suspend until their work has run`(): Unit = runBlocking {
        val event = stream.record()
        val waits = listOf(launch { stream.await() }, launch { event.use { it.await() } })
        yield()
        assertThat(waits).allMatch { it.isActive }
        assertThat(stream.isIdle).isFalse()

        sim.resumeAll()
        waits.forEach { it.join() }
        assertThat(stream.isIdle).isTrue()
    }

    @Test
    fun `a lost device ends the wait with its own exception`(): Unit = runBlocking {
        val wait = async(start = UNDISPATCHED) { runCatching { stream.await() } }
        sim.injectIllegalAccess(0)
        assertThat(wait.await().exceptionOrNull()).isInstanceOf(DeviceLostException::class.java)
    }

    @Test
    fun `buffers that a cancellation closes are not reused under their work`(): Unit = runBlocking {
        val other = device.newStream()
        val shared = other.allocate(8)
        val host = device.allocateHost(8)
        val addresses = listOf(shared.address(), host.address())
        val job =
            launch(start = UNDISPATCHED) {
                shared.use {
                    host.use {
                        stream.copy(shared, host)
                        stream.await()
                    }
                }
            }
        job.cancelAndJoin()

        assertThat(shared.isClosed).isTrue()
        assertThat(stream.isIdle).isFalse()
        assertThat(listOf(other.allocate(8).address(), device.allocateHost(8).address()))
            .doesNotContainAnyElementsOf(addresses)
    }

    @Test
    fun `a cancelled completing block ends only after its copy`(): Unit = runBlocking {
        val job =
            launch(start = UNDISPATCHED) {
                stream.completing {
                    copy(buffer, direct)
                    awaitCancellation()
                }
            }
        job.cancel()
        repeat(10) { yield() }
        assertThat(job.isCompleted).isFalse()

        sim.resumeAll()
        job.join()
        assertThat(direct.get(7)).isEqualTo(7.toByte())
    }

    @Test
    fun `cancelling during the last wait does not cut it short or lose the result`(): Unit = runBlocking {
        var result = ""
        val job = launch(start = UNDISPATCHED) { result = stream.completing { "done" } }
        job.cancel()
        repeat(10) { yield() }
        assertThat(job.isCompleted).isFalse()

        sim.resumeAll()
        job.join()
        assertThat(result).isEqualTo("done")
    }

    @Test
    fun `the failure of a block comes before that of the device`(): Unit = runBlocking {
        val failure = runCatching {
            stream.completing {
                sim.injectIllegalAccess(0)
                error("mine")
            }
        }
            .exceptionOrNull()

        assertThat(failure).hasMessage("mine")
        assertThat(failure?.suppressed?.single()).isInstanceOf(DeviceLostException::class.java)
    }
}
