package io.accelport.kotlin

import io.accelport.kotlin.transport.*
import io.accelport.spi.AccelportException
import io.accelport.spi.ElementType.INT32
import io.accelport.transport.collective.Communicator
import io.accelport.transport.collective.Rendezvous
import io.accelport.transport.pipe.Pipe
import java.nio.file.Path
import kotlinx.coroutines.CompletableDeferred
import kotlinx.coroutines.CoroutineStart.UNDISPATCHED
import kotlinx.coroutines.async
import kotlinx.coroutines.awaitAll
import kotlinx.coroutines.cancelAndJoin
import kotlinx.coroutines.coroutineScope
import kotlinx.coroutines.flow.map
import kotlinx.coroutines.flow.toList
import kotlinx.coroutines.launch
import kotlinx.coroutines.runBlocking
import org.assertj.core.api.Assertions.assertThat
import org.junit.jupiter.api.Test
import org.junit.jupiter.api.io.TempDir

class TransportTest : SimulatedTest() {
    @TempDir lateinit var folder: Path

    private fun connected(body: suspend (sender: Pipe, receiver: Pipe) -> Unit) = runBlocking {
        port.pipes().use { pipes ->
            val listener = pipes.listen(0)
            body(pipes.awaitConnect(listener.address), listener.awaitAccept())
        }
    }

    private suspend fun twoRanks(): List<Communicator> = coroutineScope {
        List(2) { rank ->
                async { port.joinCommunicator(port.device("sim:$rank"), "pair", 2, rank, Rendezvous.inFolder(folder)) }
            }
            .awaitAll()
    }

    @Test
    fun `a flow has each message, ends with the pipe, and leaves no buffer open`() = connected { sender, receiver ->
        val weights = stream.upload(intArrayOf(1, 2))
        repeat(3) { message("weights") { tensor(weights.asTensor(INT32, 2)) }.use { sender.awaitSend(it, stream) } }
        sender.close()

        val arrived = receiver.messages(stream).map { stream.downloadInts(it.tensors[0].data).toList() }.toList()

        assertThat(arrived).isEqualTo(List(3) { listOf(1, 2) })
        assertThat(weights.isClosed).isFalse()
        assertThat(device.memory.stats.allocations.current).isEqualTo(1)
    }

    @Test
    fun `a cancelled receive leaves the message to the next`() = connected { sender, receiver ->
        coroutineScope { launch(start = UNDISPATCHED) { receiver.awaitReceive(stream) }.cancelAndJoin() }

        sender.awaitSend(message("first"))

        assertThat(receiver.awaitReceive(stream).type).isEqualTo("first")
    }

    @Test
    fun `two ranks on one thread reduce`(): Unit = runBlocking {
        val sums =
            twoRanks()
                .map { ranks ->
                    async {
                        port.device("sim:${ranks.rank}").withStream {
                            val tensor = upload(intArrayOf(ranks.rank + 1)).asTensor(INT32, 1)
                            ranks.awaitAllReduce(this, tensor, tensor)
                            ranks to downloadInts(tensor.data).single()
                        }
                    }
                }
                .awaitAll()

        sums.forEach { (ranks, _) -> ranks.close() }
        assertThat(sums.map { (_, sum) -> sum }).containsExactly(3, 3)
    }

    @Test
    fun `cancelling a collective ends it on every rank`(): Unit = runBlocking {
        val (first, second) = twoRanks()
        val begun = CompletableDeferred<Unit>()
        val waiting = launch {
            first.completing(stream) {
                begun.complete(Unit)
                barrier(stream)
            }
        }
        begun.await()

        waiting.cancelAndJoin()

        val outcome = runCatching { port.device("sim:1").withStream { repeat(2) { second.awaitBarrier(this) } } }
        second.close()
        assertThat(outcome.exceptionOrNull()).isInstanceOf(AccelportException::class.java)
    }
}
