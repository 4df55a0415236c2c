@file:OptIn(ExperimentalContracts::class)

package io.accelport.kotlin

import io.accelport.runtime.Accelport
import io.accelport.runtime.Device
import io.accelport.runtime.DeviceBuffer
import io.accelport.runtime.DeviceMemory
import io.accelport.runtime.DeviceStream
import io.accelport.runtime.MemoryPool
import io.accelport.runtime.Options
import io.accelport.spi.Capability
import io.accelport.spi.StreamPriority
import kotlin.contracts.ExperimentalContracts
import kotlin.contracts.InvocationKind.EXACTLY_ONCE
import kotlin.contracts.contract
import kotlinx.coroutines.CoroutineScope
import kotlinx.coroutines.withContext

/**
 * Opens Accelport with the options that [configure] sets. The caller closes the result.
 *
 * @since 0.2
 */
public fun accelport(configure: Options.() -> Unit = {}): Accelport = Accelport.open(configure)

/**
 * Runs [block] on a new stream, which is closed afterwards. The block may suspend, and queued work goes on after it.
 *
 * @since 0.2
 */
public inline fun <T> Device.withStream(
    priority: StreamPriority = StreamPriority.NORMAL,
    block: DeviceStream.() -> T,
): T {
    contract { callsInPlace(block, EXACTLY_ONCE) }
    return newStream(priority).use(block)
}

/**
 * Runs [block] with a new buffer, which is closed afterwards. The block may suspend.
 *
 * @since 0.2
 */
public inline fun <T> DeviceStream.withBuffer(bytes: Long, block: (DeviceBuffer) -> T): T {
    contract { callsInPlace(block, EXACTLY_ONCE) }
    return allocate(bytes).use(block)
}

/**
 * As [withBuffer], for a size that is an `Int`.
 *
 * @since 0.2
 */
public inline fun <T> DeviceStream.withBuffer(bytes: Int, block: (DeviceBuffer) -> T): T {
    contract { callsInPlace(block, EXACTLY_ONCE) }
    return withBuffer(bytes.toLong(), block)
}

/**
 * Runs [block] with a new private pool, which is closed afterwards. [withRouting] sends allocations to the pool.
 *
 * @since 0.2
 */
public inline fun <T> DeviceMemory.withPool(block: (MemoryPool) -> T): T {
    contract { callsInPlace(block, EXACTLY_ONCE) }
    val pool: AutoCloseable = newPool()
    return pool.use { block(it as MemoryPool) }
}

/**
 * Sends the allocations of [stream] to this pool while [block] runs. The block may suspend.
 *
 * @since 0.2
 */
public inline fun <T> MemoryPool.withRouting(stream: DeviceStream, block: () -> T): T {
    contract { callsInPlace(block, EXACTLY_ONCE) }
    return route(stream).use { block() }
}

/**
 * Runs [block] with this device current on the calling thread. A guard belongs to one thread, so the compiler does not
 * let the block suspend; a coroutine uses [withCurrent].
 *
 * @since 0.2
 */
public inline fun <T> Device.withGuard(crossinline block: () -> T): T {
    contract { callsInPlace(block, EXACTLY_ONCE) }
    return guard().use { block() }
}

/**
 * Runs [block] with this stream and its device current on the calling thread. The block cannot suspend.
 *
 * @since 0.2
 */
public inline fun <T> DeviceStream.withGuard(crossinline block: () -> T): T {
    contract { callsInPlace(block, EXACTLY_ONCE) }
    return guard().use { block() }
}

/**
 * Another name for [withGuard].
 *
 * @since 0.2
 */
public inline fun <T> Device.guard(crossinline block: () -> T): T = withGuard(block)

/**
 * Another name for [withGuard].
 *
 * @since 0.2
 */
public inline fun <T> DeviceStream.guard(crossinline block: () -> T): T = withGuard(block)

/**
 * Runs [block] with this device current on whichever threads run the block and its children.
 *
 * @since 0.2
 */
public suspend fun <T> Device.withCurrent(block: suspend CoroutineScope.() -> T): T =
    withContext(asContextElement(), block)

/**
 * Runs [block] with this stream and its device current on whichever threads run the block and its children.
 *
 * @since 0.2
 */
public suspend fun <T> DeviceStream.withCurrent(block: suspend CoroutineScope.() -> T): T =
    withContext(asContextElement(), block)

/**
 * Tells whether this device's backend has the capability [C].
 *
 * @since 0.2
 */
public inline fun <reified C : Capability> Device.supports(): Boolean = supports(C::class.java)

/**
 * Lends the plugin's capability [C] to [block], which must not keep it: `device.withCapability { kernels: Kernels ->
 * }`.
 *
 * @since 0.2
 */
public inline fun <reified C : Capability, T> Device.withCapability(crossinline block: (C) -> T): T =
    withCapability(C::class.java) { block(it) }

/**
 * Runs [block] inside a named range of the timeline. A profiler's ranges belong to one thread, so the block cannot
 * suspend.
 *
 * @since 0.2
 */
public inline fun <T> DeviceStream.withRange(name: String, crossinline block: () -> T): T {
    contract { callsInPlace(block, EXACTLY_ONCE) }
    return range(name).use { block() }
}
