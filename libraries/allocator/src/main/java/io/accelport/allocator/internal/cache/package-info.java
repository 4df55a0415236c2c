/**
 * The stream-ordered caching allocator of one device. Not API. Start at {@link CachingAllocator}, which is the way in and
 * states the order of the locks.
 *
 * <dl>
 *   <dt>Layout
 *   <dd>A {@code StreamCache} has {@code BlockPool}s, whose {@code Segment}s are cut into {@code Block}s. A {@code
 *       FreeSet} finds the best fit, and {@code SizeRules} says what the settings mean for sizes.
 *   <dt>Between streams
 *   <dd>{@code PendingFrees} keeps a block that other streams used, with an {@code EventQueue} for each. In the {@code
 *       SharedPool} a freed block is among its stream's {@code HeldBlocks} until {@code Fences} passes it on. {@code
 *       Polling} bounds the queries of both.
 *   <dt>A miss
 *   <dd>{@code CacheMisses} takes a {@code Request} through ever more costly steps. {@code Reclaimer} gives memory back,
 *       and {@code OutOfMemoryReport} explains a failure.
 *   <dt>Memory from the driver
 *   <dd>{@code PlainSegments} uses a {@code MemoryDriver}. {@code ExpandableSegments} uses a {@code PageDriver} through
 *       {@code PageMapper} and {@code PageTable}.
 *   <dt>Stitching
 *   <dd>{@code Stitcher} makes a {@code StitchPlan} from the holes of the {@code StitchedPool}, and maps it through the
 *       {@code AliasCache}. A {@code SoleUser} needs no events.
 *   <dt>Private pools and other processes
 *   <dd>{@code PrivatePools}, {@code Checkpoint}, {@code Share} and {@code SegmentExporter}.
 *   <dt>Statistics and history
 *   <dd>The {@code Ledger} sums each stream's {@code Tally} and the {@code DriverCounts}. {@code Journal} keeps the
 *       history, {@code Snapshots} copies the layout, and {@code RecordedLayout} rebuilds one for a replay.
 * </dl>
 */
@NullMarked
package io.accelport.allocator.internal.cache;

import org.jspecify.annotations.NullMarked;
