package io.accelport.kotlin.transport

import io.accelport.runtime.Accelport
import io.accelport.runtime.Device
import io.accelport.runtime.DeviceStream
import io.accelport.spi.collective.Reduction
import io.accelport.transport.Tensor
import io.accelport.transport.collective.Communicator
import io.accelport.transport.collective.CommunicatorOptions
import io.accelport.transport.collective.Exchange
import io.accelport.transport.collective.Rendezvous
import kotlin.time.Duration
import kotlin.time.toJavaDuration
import kotlinx.coroutines.CancellationException
import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.NonCancellable
import kotlinx.coroutines.async
import kotlinx.coroutines.coroutineScope
import kotlinx.coroutines.runInterruptible
import kotlinx.coroutines.withContext

/**
 * As [CommunicatorOptions.joinTimeout].
 *
 * @since 0.2
 */
public fun CommunicatorOptions.joinTimeout(timeout: Duration): CommunicatorOptions =
    joinTimeout(timeout.toJavaDuration())

/**
 * As [CommunicatorOptions.operationTimeout].
 *
 * @since 0.2
 */
public fun CommunicatorOptions.operationTimeout(timeout: Duration): CommunicatorOptions =
    operationTimeout(timeout.toJavaDuration())

/**
 * Suspends until all ranks have joined the communicator [name]. Cancellation leaves the group and closes its sockets.
 *
 * @since 0.2
 */
public suspend fun Accelport.joinCommunicator(
    device: Device,
    name: String,
    worldSize: Int,
    rank: Int,
    rendezvous: Rendezvous,
    configure: CommunicatorOptions.() -> Unit = {},
): Communicator {
    var joined: Communicator? = null
    try {
        return runInterruptible(Dispatchers.IO) {
                runCatching { Communicator.join(this, device, name, worldSize, rank, rendezvous, configure) }
                    .onSuccess { joined = it }
            }
            .getOrThrow()
    } catch (cancellation: CancellationException) {
        joined?.closeUncancellably()
        throw cancellation
    }
}

/**
 * Makes the blocking calls of [operations] on another thread, and suspends until their work on [stream] has finished.
 *
 * Cancellation closes the communicator, which ends it on every rank: a rank that left an operation halfway would be out
 * of step with the others. The function returns only once that thread has let go of the stream and the tensors.
 *
 * @since 0.2
 */
public suspend fun Communicator.completing(stream: DeviceStream, operations: Communicator.() -> Unit) {
    val outcome = coroutineScope {
        val call =
            async(Dispatchers.IO) {
                runCatching {
                    operations()
                    await(stream)
                }
            }
        try {
            call.await()
        } catch (cancellation: CancellationException) {
            closeUncancellably()
            throw cancellation
        }
    }
    outcome.getOrThrow()
}

/**
 * Runs [Communicator.allReduce] to its end, as [completing] does.
 *
 * @since 0.2
 */
public suspend fun Communicator.awaitAllReduce(
    stream: DeviceStream,
    source: Tensor,
    target: Tensor,
    reduction: Reduction = Reduction.SUM,
): Unit = completing(stream) { allReduce(stream, source, target, reduction) }

/**
 * Runs [Communicator.broadcast] to its end, as [completing] does.
 *
 * @since 0.2
 */
public suspend fun Communicator.awaitBroadcast(stream: DeviceStream, tensor: Tensor, root: Int): Unit =
    completing(stream) { broadcast(stream, tensor, root) }

/**
 * Runs [Communicator.allGather] to its end, as [completing] does.
 *
 * @since 0.2
 */
public suspend fun Communicator.awaitAllGather(stream: DeviceStream, source: Tensor, target: Tensor): Unit =
    completing(stream) { allGather(stream, source, target) }

/**
 * Runs [Communicator.reduceScatter] to its end, as [completing] does.
 *
 * @since 0.2
 */
public suspend fun Communicator.awaitReduceScatter(
    stream: DeviceStream,
    source: Tensor,
    target: Tensor,
    reduction: Reduction = Reduction.SUM,
): Unit = completing(stream) { reduceScatter(stream, source, target, reduction) }

/**
 * Runs [Communicator.send] to its end, as [completing] does.
 *
 * @since 0.2
 */
public suspend fun Communicator.awaitSend(stream: DeviceStream, tensor: Tensor, peer: Int): Unit =
    completing(stream) { send(stream, tensor, peer) }

/**
 * Runs [Communicator.receive] to its end, as [completing] does.
 *
 * @since 0.2
 */
public suspend fun Communicator.awaitReceive(stream: DeviceStream, tensor: Tensor, peer: Int): Unit =
    completing(stream) { receive(stream, tensor, peer) }

/**
 * Runs [Communicator.exchange] to its end, as [completing] does.
 *
 * @since 0.2
 */
public suspend fun Communicator.awaitExchange(stream: DeviceStream, transfers: Exchange.() -> Unit): Unit =
    completing(stream) { exchange(stream, transfers) }

/**
 * Runs [Communicator.barrier] to its end, as [completing] does.
 *
 * @since 0.2
 */
public suspend fun Communicator.awaitBarrier(stream: DeviceStream): Unit = completing(stream) { barrier(stream) }

private suspend fun Communicator.closeUncancellably() = withContext(NonCancellable + Dispatchers.IO) { close() }

/**
 * Runs [Communicator.allToAll] to its end, as [completing] does.
 *
 * @since 0.2
 */
public suspend fun Communicator.awaitAllToAll(stream: DeviceStream, source: Tensor, target: Tensor): Unit =
    completing(stream) { allToAll(stream, source, target) }
