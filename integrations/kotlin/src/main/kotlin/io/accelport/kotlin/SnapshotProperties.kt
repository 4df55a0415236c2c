package io.accelport.kotlin

import io.accelport.allocator.HistoryEntry
import io.accelport.allocator.HistoryOptions
import io.accelport.allocator.MemorySnapshot
import io.accelport.allocator.PoolId
import io.accelport.spi.DeviceId
import java.util.function.Supplier

/**
 * As [HistoryEntry.action].
 *
 * @since 0.2
 */
public val HistoryEntry.action: HistoryEntry.Action
    get() = action()

/**
 * As [HistoryEntry.address].
 *
 * @since 0.2
 */
public val HistoryEntry.address: Long
    get() = address()

/**
 * As [HistoryEntry.compileContext].
 *
 * @since 0.2
 */
public val HistoryEntry.compileContext: String
    get() = compileContext()

/**
 * As [HistoryEntry.frames].
 *
 * @since 0.2
 */
public val HistoryEntry.frames: List<StackTraceElement>
    get() = frames()

/**
 * As [HistoryEntry.pool].
 *
 * @since 0.2
 */
public val HistoryEntry.pool: PoolId
    get() = pool()

/**
 * As [HistoryEntry.size].
 *
 * @since 0.2
 */
public val HistoryEntry.size: Long
    get() = size()

/**
 * As [HistoryEntry.stream].
 *
 * @since 0.2
 */
public val HistoryEntry.stream: Long
    get() = stream()

/**
 * As [HistoryEntry.timeMicros].
 *
 * @since 0.2
 */
public val HistoryEntry.timeMicros: Long
    get() = timeMicros()

/**
 * As [HistoryEntry.Action.label].
 *
 * @since 0.2
 */
public val HistoryEntry.Action.label: String
    get() = label()

/**
 * As [HistoryOptions.maxEntries].
 *
 * @since 0.2
 */
public val HistoryOptions.maxEntries: Int
    get() = maxEntries()

/**
 * As [HistoryOptions.stackSource], with null for empty.
 *
 * @since 0.2
 */
public val HistoryOptions.stackSource: Supplier<List<StackTraceElement>>?
    get() = stackSource().orElse(null)

/**
 * As [HistoryOptions.stacks].
 *
 * @since 0.2
 */
public val HistoryOptions.stacks: HistoryOptions.Stacks
    get() = stacks()

/**
 * As [MemorySnapshot.annotations].
 *
 * @since 0.2
 */
public val MemorySnapshot.annotations: List<MemorySnapshot.Annotation>
    get() = annotations()

/**
 * As [MemorySnapshot.device].
 *
 * @since 0.2
 */
public val MemorySnapshot.device: DeviceId
    get() = device()

/**
 * As [MemorySnapshot.history].
 *
 * @since 0.2
 */
public val MemorySnapshot.history: List<HistoryEntry>
    get() = history()

/**
 * As [MemorySnapshot.segments].
 *
 * @since 0.2
 */
public val MemorySnapshot.segments: List<MemorySnapshot.Segment>
    get() = segments()

/**
 * As [MemorySnapshot.Annotation.metadata].
 *
 * @since 0.2
 */
public val MemorySnapshot.Annotation.metadata: Map<String, String>
    get() = metadata()

/**
 * As [MemorySnapshot.Annotation.timeMicros].
 *
 * @since 0.2
 */
public val MemorySnapshot.Annotation.timeMicros: Long
    get() = timeMicros()

/**
 * As [MemorySnapshot.Block.address].
 *
 * @since 0.2
 */
public val MemorySnapshot.Block.address: Long
    get() = address()

/**
 * As [MemorySnapshot.Block.frames].
 *
 * @since 0.2
 */
public val MemorySnapshot.Block.frames: List<StackTraceElement>
    get() = frames()

/**
 * As [MemorySnapshot.Block.requestedSize].
 *
 * @since 0.2
 */
public val MemorySnapshot.Block.requestedSize: Long
    get() = requestedSize()

/**
 * As [MemorySnapshot.Block.size].
 *
 * @since 0.2
 */
public val MemorySnapshot.Block.size: Long
    get() = size()

/**
 * As [MemorySnapshot.Block.state].
 *
 * @since 0.2
 */
public val MemorySnapshot.Block.state: MemorySnapshot.BlockState
    get() = state()

/**
 * As [MemorySnapshot.BlockState.label].
 *
 * @since 0.2
 */
public val MemorySnapshot.BlockState.label: String
    get() = label()

/**
 * As [MemorySnapshot.Segment.activeSize].
 *
 * @since 0.2
 */
public val MemorySnapshot.Segment.activeSize: Long
    get() = activeSize()

/**
 * As [MemorySnapshot.Segment.address].
 *
 * @since 0.2
 */
public val MemorySnapshot.Segment.address: Long
    get() = address()

/**
 * As [MemorySnapshot.Segment.allocatedSize].
 *
 * @since 0.2
 */
public val MemorySnapshot.Segment.allocatedSize: Long
    get() = allocatedSize()

/**
 * As [MemorySnapshot.Segment.blocks].
 *
 * @since 0.2
 */
public val MemorySnapshot.Segment.blocks: List<MemorySnapshot.Block>
    get() = blocks()

/**
 * As [MemorySnapshot.Segment.frames].
 *
 * @since 0.2
 */
public val MemorySnapshot.Segment.frames: List<StackTraceElement>
    get() = frames()

/**
 * As [MemorySnapshot.Segment.pool].
 *
 * @since 0.2
 */
public val MemorySnapshot.Segment.pool: PoolId
    get() = pool()

/**
 * As [MemorySnapshot.Segment.requestedSize].
 *
 * @since 0.2
 */
public val MemorySnapshot.Segment.requestedSize: Long
    get() = requestedSize()

/**
 * As [MemorySnapshot.Segment.stream].
 *
 * @since 0.2
 */
public val MemorySnapshot.Segment.stream: Long
    get() = stream()

/**
 * As [MemorySnapshot.Segment.totalSize].
 *
 * @since 0.2
 */
public val MemorySnapshot.Segment.totalSize: Long
    get() = totalSize()
