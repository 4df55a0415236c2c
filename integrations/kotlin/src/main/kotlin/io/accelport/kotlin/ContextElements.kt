package io.accelport.kotlin

import io.accelport.runtime.Device
import io.accelport.runtime.DeviceStream
import io.accelport.runtime.Guard
import io.accelport.spi.AccelportException
import kotlin.coroutines.CoroutineContext
import kotlinx.coroutines.ThreadContextElement

/**
 * Keeps this device current on whichever thread runs the coroutine or its children, as [Device.guard] does for one
 * thread. A plain guard must not be held across a suspension.
 *
 * If the device is lost later, the coroutine goes on without the guard, and its next use of the device throws.
 *
 * @throws AccelportException if the device cannot be made current now
 */
public fun Device.asContextElement(): CoroutineContext.Element = GuardElement(GuardKey(this, false), ::guard)

/**
 * Keeps this stream and its device current on whichever thread runs the coroutine or its children, as
 * [DeviceStream.guard] does for one thread. Other devices keep their current streams.
 *
 * The stream must stay open while the coroutine runs: once it is closed, it stops being current at the next suspension.
 *
 * @throws AccelportException if the stream cannot be made current now
 */
public fun DeviceStream.asContextElement(): CoroutineContext.Element = GuardElement(GuardKey(device(), true), ::guard)

/**
 * A context keeps its elements in the order they were added, so a key for each device nests them just as guards nest.
 */
private data class GuardKey(val device: Device, val isForStream: Boolean) : CoroutineContext.Key<GuardElement>

private class GuardElement(override val key: GuardKey, private val enter: () -> Guard) : ThreadContextElement<Guard?> {
    init {
        enter().close()
    }

    override fun updateThreadContext(context: CoroutineContext): Guard? = unlessUnusable(enter)

    override fun restoreThreadContext(context: CoroutineContext, oldState: Guard?) {
        unlessUnusable { oldState?.close() }
    }

    override fun toString() = if (key.isForStream) "a stream of ${key.device}" else key.device.toString()

    /** An exception in the dispatcher's hooks would leave the coroutine suspended for good. */
    private inline fun <T> unlessUnusable(action: () -> T): T? =
        try {
            action()
        } catch (_: AccelportException) {
            null
        }
}
