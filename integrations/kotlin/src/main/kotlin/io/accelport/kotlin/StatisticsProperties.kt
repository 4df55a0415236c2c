package io.accelport.kotlin

import io.accelport.allocator.MemoryStats
import io.accelport.allocator.OutOfMemoryEvent
import io.accelport.allocator.Setting
import io.accelport.allocator.Settings
import io.accelport.runtime.DeviceMonitor
import io.accelport.spi.BackendInfo
import io.accelport.spi.DeviceId

/**
 * As [MemoryStats.activeBlocks].
 *
 * @since 0.2
 */
public val MemoryStats.activeBlocks: MemoryStats.PooledStat
    get() = activeBlocks()

/**
 * As [MemoryStats.activeBytes].
 *
 * @since 0.2
 */
public val MemoryStats.activeBytes: MemoryStats.PooledStat
    get() = activeBytes()

/**
 * As [MemoryStats.allocatedBytes].
 *
 * @since 0.2
 */
public val MemoryStats.allocatedBytes: MemoryStats.PooledStat
    get() = allocatedBytes()

/**
 * As [MemoryStats.allocationRetries].
 *
 * @since 0.2
 */
public val MemoryStats.allocationRetries: Long
    get() = allocationRetries()

/**
 * As [MemoryStats.allocations].
 *
 * @since 0.2
 */
public val MemoryStats.allocations: MemoryStats.PooledStat
    get() = allocations()

/**
 * As [MemoryStats.driverAllocations].
 *
 * @since 0.2
 */
public val MemoryStats.driverAllocations: Long
    get() = driverAllocations()

/**
 * As [MemoryStats.driverFrees].
 *
 * @since 0.2
 */
public val MemoryStats.driverFrees: Long
    get() = driverFrees()

/**
 * As [MemoryStats.fullSynchronizations].
 *
 * @since 0.2
 */
public val MemoryStats.fullSynchronizations: Long
    get() = fullSynchronizations()

/**
 * As [MemoryStats.inactiveSplitBlocks].
 *
 * @since 0.2
 */
public val MemoryStats.inactiveSplitBlocks: MemoryStats.PooledStat
    get() = inactiveSplitBlocks()

/**
 * As [MemoryStats.inactiveSplitBytes].
 *
 * @since 0.2
 */
public val MemoryStats.inactiveSplitBytes: MemoryStats.PooledStat
    get() = inactiveSplitBytes()

/**
 * As [MemoryStats.maxSplitSize].
 *
 * @since 0.2
 */
public val MemoryStats.maxSplitSize: Long
    get() = maxSplitSize()

/**
 * As [MemoryStats.outOfMemoryErrors].
 *
 * @since 0.2
 */
public val MemoryStats.outOfMemoryErrors: Long
    get() = outOfMemoryErrors()

/**
 * As [MemoryStats.oversizeAllocations].
 *
 * @since 0.2
 */
public val MemoryStats.oversizeAllocations: MemoryStats.Stat
    get() = oversizeAllocations()

/**
 * As [MemoryStats.oversizeSegments].
 *
 * @since 0.2
 */
public val MemoryStats.oversizeSegments: MemoryStats.Stat
    get() = oversizeSegments()

/**
 * As [MemoryStats.pageMaps].
 *
 * @since 0.2
 */
public val MemoryStats.pageMaps: Long
    get() = pageMaps()

/**
 * As [MemoryStats.requestedBytes].
 *
 * @since 0.2
 */
public val MemoryStats.requestedBytes: MemoryStats.PooledStat
    get() = requestedBytes()

/**
 * As [MemoryStats.reservedBytes].
 *
 * @since 0.2
 */
public val MemoryStats.reservedBytes: MemoryStats.PooledStat
    get() = reservedBytes()

/**
 * As [MemoryStats.segments].
 *
 * @since 0.2
 */
public val MemoryStats.segments: MemoryStats.PooledStat
    get() = segments()

/**
 * As [MemoryStats.PooledStat.large].
 *
 * @since 0.2
 */
public val MemoryStats.PooledStat.large: MemoryStats.Stat
    get() = large()

/**
 * As [MemoryStats.PooledStat.small].
 *
 * @since 0.2
 */
public val MemoryStats.PooledStat.small: MemoryStats.Stat
    get() = small()

/**
 * As [MemoryStats.Stat.added].
 *
 * @since 0.2
 */
public val MemoryStats.Stat.added: Long
    get() = added()

/**
 * As [MemoryStats.Stat.current].
 *
 * @since 0.2
 */
public val MemoryStats.Stat.current: Long
    get() = current()

/**
 * As [MemoryStats.Stat.peak].
 *
 * @since 0.2
 */
public val MemoryStats.Stat.peak: Long
    get() = peak()

/**
 * As [MemoryStats.Stat.removed].
 *
 * @since 0.2
 */
public val MemoryStats.Stat.removed: Long
    get() = removed()

/**
 * As [OutOfMemoryEvent.device].
 *
 * @since 0.2
 */
public val OutOfMemoryEvent.device: DeviceId
    get() = device()

/**
 * As [OutOfMemoryEvent.freeBytes].
 *
 * @since 0.2
 */
public val OutOfMemoryEvent.freeBytes: Long
    get() = freeBytes()

/**
 * As [OutOfMemoryEvent.limitBytes].
 *
 * @since 0.2
 */
public val OutOfMemoryEvent.limitBytes: Long
    get() = limitBytes()

/**
 * As [OutOfMemoryEvent.message].
 *
 * @since 0.2
 */
public val OutOfMemoryEvent.message: String
    get() = message()

/**
 * As [OutOfMemoryEvent.requestedBytes].
 *
 * @since 0.2
 */
public val OutOfMemoryEvent.requestedBytes: Long
    get() = requestedBytes()

/**
 * As [OutOfMemoryEvent.stats].
 *
 * @since 0.2
 */
public val OutOfMemoryEvent.stats: MemoryStats
    get() = stats()

/**
 * As [Setting.key].
 *
 * @since 0.2
 */
public val Setting.key: String
    get() = key()

/**
 * As [Setting.source], with null for empty.
 *
 * @since 0.2
 */
public val Setting.source: String?
    get() = source().orElse(null)

/**
 * As [Setting.text].
 *
 * @since 0.2
 */
public val Setting.text: String
    get() = text()

/**
 * As [Setting.type], with null for empty.
 *
 * @since 0.2
 */
public val Setting.type: String?
    get() = type().orElse(null)

/**
 * As [Setting.value], with null for empty.
 *
 * @since 0.2
 */
public val Setting.value: Any?
    get() = value().orElse(null)

/**
 * As [Settings.lastApplied].
 *
 * @since 0.2
 */
public val Settings.lastApplied: String
    get() = lastApplied()

/**
 * As [Settings.values].
 *
 * @since 0.2
 */
public val Settings.values: List<Setting>
    get() = values()

/**
 * As [Settings.warnings].
 *
 * @since 0.2
 */
public val Settings.warnings: List<String>
    get() = warnings()

/**
 * As [DeviceMonitor.backend].
 *
 * @since 0.2
 */
public val DeviceMonitor.backend: BackendInfo
    get() = backend()

/**
 * As [DeviceMonitor.budgetBytes].
 *
 * @since 0.2
 */
public val DeviceMonitor.budgetBytes: Long
    get() = budgetBytes()

/**
 * As [DeviceMonitor.device].
 *
 * @since 0.2
 */
public val DeviceMonitor.device: DeviceId
    get() = device()

/**
 * As [DeviceMonitor.drainingStreams].
 *
 * @since 0.2
 */
public val DeviceMonitor.drainingStreams: Int
    get() = drainingStreams()

/**
 * As [DeviceMonitor.droppedHistoryEntries].
 *
 * @since 0.2
 */
public val DeviceMonitor.droppedHistoryEntries: Long
    get() = droppedHistoryEntries()

/**
 * As [DeviceMonitor.events].
 *
 * @since 0.2
 */
public val DeviceMonitor.events: Int
    get() = events()

/**
 * As [DeviceMonitor.hostBudgetBytes].
 *
 * @since 0.2
 */
public val DeviceMonitor.hostBudgetBytes: Long
    get() = hostBudgetBytes()

/**
 * As [DeviceMonitor.hostCachedBytes].
 *
 * @since 0.2
 */
public val DeviceMonitor.hostCachedBytes: Long
    get() = hostCachedBytes()

/**
 * As [DeviceMonitor.hostReservedBytes].
 *
 * @since 0.2
 */
public val DeviceMonitor.hostReservedBytes: Long
    get() = hostReservedBytes()

/**
 * As [DeviceMonitor.hostStagingBytes].
 *
 * @since 0.2
 */
public val DeviceMonitor.hostStagingBytes: Long
    get() = hostStagingBytes()

/**
 * As [DeviceMonitor.idleStreams].
 *
 * @since 0.2
 */
public val DeviceMonitor.idleStreams: Int
    get() = idleStreams()

/**
 * As [DeviceMonitor.memoryStats], with null for empty.
 *
 * @since 0.2
 */
public val DeviceMonitor.memoryStats: MemoryStats?
    get() = memoryStats().orElse(null)

/**
 * As [DeviceMonitor.pendingFutures].
 *
 * @since 0.2
 */
public val DeviceMonitor.pendingFutures: Int
    get() = pendingFutures()

/**
 * As [DeviceMonitor.queuedCallbacks].
 *
 * @since 0.2
 */
public val DeviceMonitor.queuedCallbacks: Int
    get() = queuedCallbacks()

/**
 * As [DeviceMonitor.refusedAllocations].
 *
 * @since 0.2
 */
public val DeviceMonitor.refusedAllocations: Long
    get() = refusedAllocations()

/**
 * As [DeviceMonitor.runningCallbacks].
 *
 * @since 0.2
 */
public val DeviceMonitor.runningCallbacks: Int
    get() = runningCallbacks()

/**
 * As [DeviceMonitor.streams].
 *
 * @since 0.2
 */
public val DeviceMonitor.streams: Int
    get() = streams()

/**
 * As [DeviceMonitor.undeliveredHistoryEntries].
 *
 * @since 0.2
 */
public val DeviceMonitor.undeliveredHistoryEntries: Long
    get() = undeliveredHistoryEntries()
