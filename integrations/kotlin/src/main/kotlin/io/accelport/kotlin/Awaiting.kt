package io.accelport.kotlin

import io.accelport.runtime.DeviceEvent
import io.accelport.runtime.DeviceStream
import kotlinx.coroutines.NonCancellable
import kotlinx.coroutines.future.await
import kotlinx.coroutines.withContext

/**
 * Suspends until the work queued so far has finished, and throws if the device has failed.
 *
 * Cancellation ends the wait at once, but not the work. Closing a buffer on the way out is safe, since Accelport reuses
 * it only after that work. Memory that you reuse yourself needs [completing].
 */
public suspend fun DeviceStream.await() {
    completion().await()
}

/** Suspends until the work before this event has finished. Cancellation is as for a stream. */
public suspend fun DeviceEvent.await() {
    completion().await()
}

/**
 * Runs [block], and then waits for the work queued on this stream, even if the block throws or the coroutine is
 * cancelled. Afterwards that work touches no memory, so a direct `ByteBuffer` that it used may go back to its pool.
 *
 * The stream must stay open. If both the block and the device fail, the device's failure is attached as suppressed.
 */
public suspend fun <T> DeviceStream.completing(block: suspend DeviceStream.() -> T): T {
    val result =
        try {
            block()
        } catch (failure: Throwable) {
            runCatching { awaitUncancellably() }.onFailure(failure::addSuppressed)
            throw failure
        }
    awaitUncancellably()
    return result
}

private suspend fun DeviceStream.awaitUncancellably() = withContext(NonCancellable) { await() }
