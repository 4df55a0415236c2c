package io.accelport.kotlin.transport

import io.accelport.runtime.Accelport
import io.accelport.runtime.DeviceStream
import io.accelport.transport.Message
import io.accelport.transport.TransportException
import io.accelport.transport.pipe.Listener
import io.accelport.transport.pipe.Pipe
import io.accelport.transport.pipe.PipeOptions
import io.accelport.transport.pipe.Pipes
import java.net.SocketAddress
import java.util.concurrent.CompletableFuture
import java.util.concurrent.CompletionException
import kotlin.coroutines.resumeWithException
import kotlin.time.Duration
import kotlin.time.toJavaDuration
import kotlinx.coroutines.flow.Flow
import kotlinx.coroutines.flow.flow
import kotlinx.coroutines.future.await
import kotlinx.coroutines.suspendCancellableCoroutine

/**
 * Opens pipes with the options that [configure] sets. The caller closes the result.
 *
 * @since 0.2
 */
public fun Accelport.pipes(configure: PipeOptions.() -> Unit = {}): Pipes = Pipes.open(this, configure)

/**
 * As [PipeOptions.stallTimeout].
 *
 * @since 0.2
 */
public fun PipeOptions.stallTimeout(timeout: Duration): PipeOptions = stallTimeout(timeout.toJavaDuration())

/**
 * Connects to a loopback port. If the coroutine is cancelled, the pipe is closed.
 *
 * @since 0.2
 */
public suspend fun Pipes.awaitConnect(port: Int): Pipe = connect(port).awaitOrClose()

/**
 * Connects to an address. If the coroutine is cancelled, the pipe is closed.
 *
 * @since 0.2
 */
public suspend fun Pipes.awaitConnect(address: SocketAddress): Pipe = connect(address).awaitOrClose()

/**
 * Suspends until a peer has connected. Cancellation is as for [awaitReceive].
 *
 * @since 0.2
 */
public suspend fun Listener.awaitAccept(): Pipe = accept().awaitOrClose()

/**
 * Sends a message as [Pipe.send] does, and suspends until the pipe has taken it. Cancellation ends the wait but not the
 * message, and closing its buffers on the way out is safe.
 *
 * @since 0.2
 */
public suspend fun Pipe.awaitSend(message: Message, vararg streams: DeviceStream) {
    send(message, *streams).await()
}

/**
 * Suspends until the next message has arrived, which the caller closes. After a cancellation the message goes to the
 * next call, unless it had already been handed to this one; it is then closed.
 *
 * @since 0.2
 */
public suspend fun Pipe.awaitReceive(vararg streams: DeviceStream): Message = receive(*streams).awaitOrClose()

/**
 * The messages that arrive, until either end closes the pipe. Each message is closed when the collector returns, so do
 * not buffer this flow; to keep a message, use [awaitReceive].
 *
 * @since 0.2
 */
public fun Pipe.messages(vararg streams: DeviceStream): Flow<Message> = flow {
    while (true) {
        val message =
            try {
                awaitReceive(*streams)
            } catch (failure: TransportException) {
                if (failure.reason() == TransportException.Reason.CLOSED) break else throw failure
            }
        message.use { emit(it) }
    }
}

/** A plain `await` drops a value that arrives together with the cancellation, which here would leak it. */
private suspend fun <T : AutoCloseable> CompletableFuture<T>.awaitOrClose(): T = suspendCancellableCoroutine { waiter ->
    whenComplete { value, failure ->
        if (failure == null) {
            waiter.resume(value) { _, unwanted, _ -> unwanted.close() }
        } else {
            waiter.resumeWithException((failure as? CompletionException)?.cause ?: failure)
        }
    }
    waiter.invokeOnCancellation { cancel(false) }
}

/**
 * Closes the pipe as [Pipe.closeGracefully] does, and suspends until the peer has what was sent. Cancellation closes at
 * once.
 *
 * @since 0.2
 */
public suspend fun Pipe.awaitClose(timeout: Duration) {
    use { closeGracefully(timeout.toJavaDuration()).await() }
}
