package io.accelport.kotlin

import io.accelport.registry.BackendEvent
import io.accelport.runtime.Accelport
import io.accelport.runtime.Device
import io.accelport.runtime.Registration
import io.accelport.spi.DeviceLostException
import kotlinx.coroutines.channels.awaitClose
import kotlinx.coroutines.flow.Flow
import kotlinx.coroutines.flow.buffer
import kotlinx.coroutines.flow.callbackFlow

private const val MOST_WAITING = 4096

/**
 * Each arrival, swap, refusal and departure from the start of the collection until it is cancelled. A collector that
 * falls 4,096 events behind gets an [IllegalStateException] after them, so that it never holds up Accelport's
 * listeners.
 *
 * @since 0.2
 */
public fun Accelport.backendEvents(): Flow<BackendEvent> = listening { emit -> onBackendEvent(emit) }

/**
 * Each device that is lost during the collection, with the cause. The limit is that of [backendEvents].
 *
 * @since 0.2
 */
public fun Accelport.lostDevices(): Flow<Pair<Device, DeviceLostException>> = listening { emit ->
    onDeviceLost { device, cause -> emit(device to cause) }
}

private fun <T> listening(register: (emit: (T) -> Unit) -> Registration): Flow<T> =
    callbackFlow<T> {
            val registration = register { event ->
                if (trySend(event).isFailure) {
                    close(IllegalStateException("The collector has fallen $MOST_WAITING events behind."))
                }
            }
            awaitClose(registration::close)
        }
        .buffer(MOST_WAITING)
