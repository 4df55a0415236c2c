package io.accelport.cli.replay.recording;

import io.accelport.allocator.internal.cache.CacheSettings;
import java.util.List;
import java.util.Map;

/**
 * What a snapshot says of one device, before anything is inferred.
 *
 * @param devices all that have memory or a history
 * @param segments at the end, by address
 * @param failures those of every device
 * @param possibleRules those that the final blocks allow, the likeliest first
 * @param rawEntries the pickled history, kept for its stacks
 * @param rawBlocks the pickled blocks that are in use at the end, by address
 * @param remarks what the user should know about how the snapshot was read
 */
public record RecordedDevice(
        int device,
        List<Integer> devices,
        CacheSettings settings,
        Map<Long, RecordedSegment> segments,
        List<Entry> history,
        List<FailedRequest> failures,
        List<VendorRules> possibleRules,
        List<Object> rawEntries,
        Map<Long, Object> rawBlocks,
        List<String> remarks) {}
