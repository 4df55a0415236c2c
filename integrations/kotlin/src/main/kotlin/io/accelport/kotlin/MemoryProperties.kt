package io.accelport.kotlin

import io.accelport.allocator.MemoryStats
import io.accelport.allocator.PoolId
import io.accelport.runtime.Device
import io.accelport.runtime.DeviceBuffer
import io.accelport.runtime.DeviceMemory
import io.accelport.runtime.DeviceSlice
import io.accelport.runtime.HostBuffer
import io.accelport.runtime.HostSlice
import io.accelport.runtime.MemoryHistory
import io.accelport.runtime.MemoryPool
import io.accelport.runtime.PoolCheckpoint
import io.accelport.runtime.PoolRestore
import io.accelport.runtime.SharedMemory
import io.accelport.runtime.Transfer
import io.accelport.runtime.Workspace
import io.accelport.spi.HostRegion

/**
 * As [HostRegion.address].
 *
 * @since 0.2
 */
public val HostRegion.address: Long
    get() = address()

/**
 * As [HostRegion.size].
 *
 * @since 0.2
 */
public val HostRegion.size: Long
    get() = size()

/**
 * As [DeviceMemory.allocatorName].
 *
 * @since 0.2
 */
public val DeviceMemory.allocatorName: String
    get() = allocatorName()

/**
 * As [DeviceMemory.budget].
 *
 * @since 0.2
 */
public var DeviceMemory.budget: Long
    get() = budget()
    set(value) = setBudget(value)

/**
 * As [DeviceMemory.freeBytes].
 *
 * @since 0.2
 */
public val DeviceMemory.freeBytes: Long
    get() = freeBytes()

/**
 * As [DeviceMemory.history].
 *
 * @since 0.2
 */
public val DeviceMemory.history: MemoryHistory
    get() = history()

/**
 * As [DeviceMemory.hostCachedBytes].
 *
 * @since 0.2
 */
public val DeviceMemory.hostCachedBytes: Long
    get() = hostCachedBytes()

/**
 * As [DeviceMemory.hostReservedBytes].
 *
 * @since 0.2
 */
public val DeviceMemory.hostReservedBytes: Long
    get() = hostReservedBytes()

/**
 * As [DeviceMemory.largestCachedBlock].
 *
 * @since 0.2
 */
public val DeviceMemory.largestCachedBlock: Long
    get() = largestCachedBlock()

/**
 * As [DeviceMemory.memoryFraction].
 *
 * @since 0.2
 */
public var DeviceMemory.memoryFraction: Double
    get() = memoryFraction()
    set(value) = setMemoryFraction(value)

/**
 * As [DeviceMemory.refusedAllocations].
 *
 * @since 0.2
 */
public val DeviceMemory.refusedAllocations: Long
    get() = refusedAllocations()

/**
 * As [DeviceMemory.stats].
 *
 * @since 0.2
 */
public val DeviceMemory.stats: MemoryStats
    get() = stats()

/**
 * As [DeviceSlice.address].
 *
 * @since 0.2
 */
public val DeviceSlice.address: Long
    get() = address()

/**
 * As [DeviceSlice.buffer].
 *
 * @since 0.2
 */
public val DeviceSlice.buffer: DeviceBuffer
    get() = buffer()

/**
 * As [DeviceSlice.device].
 *
 * @since 0.2
 */
public val DeviceSlice.device: Device
    get() = device()

/**
 * As [DeviceSlice.offset].
 *
 * @since 0.2
 */
public val DeviceSlice.offset: Long
    get() = offset()

/**
 * As [DeviceSlice.size].
 *
 * @since 0.2
 */
public val DeviceSlice.size: Long
    get() = size()

/**
 * As [HostSlice.address].
 *
 * @since 0.2
 */
public val HostSlice.address: Long
    get() = address()

/**
 * As [HostSlice.buffer].
 *
 * @since 0.2
 */
public val HostSlice.buffer: HostBuffer
    get() = buffer()

/**
 * As [HostSlice.offset].
 *
 * @since 0.2
 */
public val HostSlice.offset: Long
    get() = offset()

/**
 * As [HostSlice.size].
 *
 * @since 0.2
 */
public val HostSlice.size: Long
    get() = size()

/**
 * As [MemoryPool.id].
 *
 * @since 0.2
 */
public val MemoryPool.id: PoolId
    get() = id()

/**
 * As [MemoryPool.liveAddresses].
 *
 * @since 0.2
 */
public val MemoryPool.liveAddresses: Set<Long>
    get() = liveAddresses()

/**
 * As [MemoryPool.useCount].
 *
 * @since 0.2
 */
public val MemoryPool.useCount: Int
    get() = useCount()

/**
 * As [PoolCheckpoint.pool].
 *
 * @since 0.2
 */
public val PoolCheckpoint.pool: PoolId
    get() = pool()

/**
 * As [PoolRestore.buffers].
 *
 * @since 0.2
 */
public val PoolRestore.buffers: List<DeviceBuffer>
    get() = buffers()

/**
 * As [PoolRestore.freedAddresses].
 *
 * @since 0.2
 */
public val PoolRestore.freedAddresses: List<Long>
    get() = freedAddresses()

/**
 * As [SharedMemory.handle].
 *
 * @since 0.2
 */
public val SharedMemory.handle: ByteArray
    get() = handle()

/**
 * As [Transfer.region].
 *
 * @since 0.2
 */
public val Transfer.region: HostRegion
    get() = region()

/**
 * As [Workspace.capacity].
 *
 * @since 0.2
 */
public val Workspace.capacity: Long
    get() = capacity()

/**
 * As [Workspace.used].
 *
 * @since 0.2
 */
public val Workspace.used: Long
    get() = used()
