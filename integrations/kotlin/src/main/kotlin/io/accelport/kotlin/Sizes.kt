package io.accelport.kotlin

import io.accelport.runtime.Device
import io.accelport.runtime.DeviceBuffer
import io.accelport.runtime.DeviceSlice
import io.accelport.runtime.DeviceStream
import io.accelport.runtime.HostBuffer
import io.accelport.runtime.HostSlice
import io.accelport.runtime.Workspace

/**
 * This many kibibytes, in bytes. An overflow throws.
 *
 * @since 0.2
 */
public val Long.KiB: Long
    get() = Math.multiplyExact(this, 1L shl 10)

/**
 * This many kibibytes, in bytes.
 *
 * @since 0.2
 */
public val Int.KiB: Long
    get() = toLong().KiB

/**
 * This many mebibytes, in bytes. An overflow throws.
 *
 * @since 0.2
 */
public val Long.MiB: Long
    get() = Math.multiplyExact(this, 1L shl 20)

/**
 * This many mebibytes, in bytes.
 *
 * @since 0.2
 */
public val Int.MiB: Long
    get() = toLong().MiB

/**
 * This many gibibytes, in bytes. An overflow throws.
 *
 * @since 0.2
 */
public val Long.GiB: Long
    get() = Math.multiplyExact(this, 1L shl 30)

/**
 * This many gibibytes, in bytes.
 *
 * @since 0.2
 */
public val Int.GiB: Long
    get() = toLong().GiB

/**
 * As [DeviceStream.allocate], for a size that is an `Int`.
 *
 * @since 0.2
 */
public fun DeviceStream.allocate(bytes: Int): DeviceBuffer = allocate(bytes.toLong())

/**
 * As [Device.allocateHost], for a size that is an `Int`.
 *
 * @since 0.2
 */
public fun Device.allocateHost(bytes: Int): HostBuffer = allocateHost(bytes.toLong())

/**
 * As [Workspace.allocate], for a size that is an `Int`.
 *
 * @since 0.2
 */
public fun Workspace.allocate(bytes: Int): DeviceSlice = allocate(bytes.toLong())

/**
 * As [DeviceSlice.slice], for bounds that are `Int`s.
 *
 * @since 0.2
 */
public fun DeviceSlice.slice(offset: Int, length: Int): DeviceSlice = slice(offset.toLong(), length.toLong())

/**
 * As [HostSlice.slice], for bounds that are `Int`s.
 *
 * @since 0.2
 */
public fun HostSlice.slice(offset: Int, length: Int): HostSlice = slice(offset.toLong(), length.toLong())
