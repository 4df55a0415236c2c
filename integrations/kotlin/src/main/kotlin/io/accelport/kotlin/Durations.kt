package io.accelport.kotlin

import io.accelport.registry.Drain
import io.accelport.runtime.Accelport
import io.accelport.runtime.DeviceEvent
import io.accelport.runtime.Options
import io.accelport.runtime.Reconfiguration
import kotlin.time.Duration
import kotlin.time.toJavaDuration
import kotlin.time.toKotlinDuration
import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.runInterruptible

/**
 * The device's time from [start] to this event. Both are timed events that have finished.
 *
 * @since 0.2
 */
public operator fun DeviceEvent.minus(start: DeviceEvent): Duration = elapsedSince(start).toKotlinDuration()

/**
 * As [Options.successorTimeout].
 *
 * @since 0.2
 */
public fun Options.successorTimeout(timeout: Duration): Options = successorTimeout(timeout.toJavaDuration())

/**
 * Suspends until the drain has ended or the timeout has passed, and tells whether it has ended.
 *
 * @since 0.2
 */
public suspend fun Drain.await(timeout: Duration): Boolean =
    runInterruptible(Dispatchers.IO) { await(timeout.toJavaDuration()) }

/**
 * As [Options.reportWaitsEvery].
 *
 * @since 0.2
 */
public fun Options.reportWaitsEvery(period: Duration): Options = reportWaitsEvery(period.toJavaDuration())

/**
 * Closes Accelport, and abandons what has not finished after [timeout]. Tells whether everything has finished.
 *
 * @since 0.2
 */
public fun Accelport.close(timeout: Duration): Boolean = close(timeout.toJavaDuration())

/**
 * As [Options.openTimeout].
 *
 * @since 0.2
 */
public fun Options.openTimeout(timeout: Duration): Options = openTimeout(timeout.toJavaDuration())

/**
 * As [Reconfiguration.openTimeout].
 *
 * @since 0.2
 */
public fun Reconfiguration.openTimeout(timeout: Duration): Reconfiguration = openTimeout(timeout.toJavaDuration())

/**
 * As [Reconfiguration.successorTimeout].
 *
 * @since 0.2
 */
public fun Reconfiguration.successorTimeout(timeout: Duration): Reconfiguration =
    successorTimeout(timeout.toJavaDuration())
