package io.accelport.runtime.internal.driver;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The host blocks that nothing uses. The newest of a size is reused first, and the oldest of all is evicted first. */
final class IdleHostBlocks {
    private final Map<Long, Deque<HostBlock>> newestFirstBySize = new HashMap<>();
    private final Set<HostBlock> oldestFirst = new LinkedHashSet<>();
    private long bytes;

    synchronized void add(HostBlock block) {
        newestFirstBySize
                .computeIfAbsent(block.size(), size -> new ArrayDeque<>())
                .addFirst(block);
        oldestFirst.add(block);
        bytes += block.size();
    }

    synchronized @Nullable HostBlock take(long size) {
        Deque<HostBlock> blocks = newestFirstBySize.get(size);
        return blocks == null ? null : removed(blocks.removeFirst(), blocks);
    }

    synchronized @Nullable HostBlock takeOldest() {
        if (oldestFirst.isEmpty()) {
            return null;
        }
        Deque<HostBlock> blocks = Objects.requireNonNull(
                newestFirstBySize.get(oldestFirst.iterator().next().size()));
        return removed(blocks.removeLast(), blocks);
    }

    private HostBlock removed(HostBlock block, Deque<HostBlock> others) {
        if (others.isEmpty()) {
            newestFirstBySize.remove(block.size());
        }
        oldestFirst.remove(block);
        bytes -= block.size();
        return block;
    }

    synchronized long bytes() {
        return bytes;
    }
}
