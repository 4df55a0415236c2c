package io.accelport.conformance.bugs;

import io.accelport.spi.Backend;
import io.accelport.spi.DriverException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;

/** Drivers that get peers and virtual memory wrong. */
final class MappingBugs {
    private MappingBugs() {}

    private static List<Long> key(int device, long handle) {
        return List.of((long) device, handle);
    }

    /** Enabled peers are remembered as an unordered pair, so the second direction is never enabled. */
    static final class ReversePeerEnableSkipped extends SoundDriver {
        private final Map<Integer, Integer> first = new ConcurrentHashMap<>();

        ReversePeerEnableSkipped(Backend real) {
            super(real);
        }

        @Override
        public void enableAccess(int device, int peer) {
            if (first.computeIfAbsent(1 << device | 1 << peer, pair -> device) == device) {
                super.enableAccess(device, peer);
            }
        }

        @Override
        public void copyPeer(
                int device, long stream, int sourceDevice, long source, int targetDevice, long target, long bytes) {
            if (first.getOrDefault(1 << sourceDevice | 1 << targetDevice, device) != device) {
                throw new DriverException("Peer access is not enabled.");
            }
            super.copyPeer(device, stream, sourceDevice, source, targetDevice, target, bytes);
        }
    }

    /** A peer copy above 64 KiB that is queued on the target's stream moves whole 32-bit words only. */
    static final class PeerPullLosesOddTail extends SoundDriver {
        PeerPullLosesOddTail(Backend real) {
            super(real);
        }

        @Override
        public void copyPeer(
                int device, long stream, int sourceDevice, long source, int targetDevice, long target, long bytes) {
            long moved = device == targetDevice && bytes > 65536 ? bytes & -4 : bytes;
            super.copyPeer(device, stream, sourceDevice, source, targetDevice, target, moved);
        }
    }

    /**
     * A peer copy below 512 bytes from the stream's own device runs on the default stream, ahead of earlier work on
     * the given one.
     */
    static final class SmallPeerPushUsesDefaultStream extends SoundDriver {
        SmallPeerPushUsesDefaultStream(Backend real) {
            super(real);
        }

        @Override
        public void copyPeer(
                int device, long stream, int sourceDevice, long source, int targetDevice, long target, long bytes) {
            if (device != sourceDevice || bytes >= 512 || stream == defaultStream(device)) {
                super.copyPeer(device, stream, sourceDevice, source, targetDevice, target, bytes);
                return;
            }
            super.copyPeer(device, defaultStream(device), sourceDevice, source, targetDevice, target, bytes);
            long done = super.record(device, super.createEvent(device, false), defaultStream(device));
            super.waitFor(device, stream, done);
            super.destroyEvent(device, done);
        }
    }

    /** A peer copy into mapped memory stops at the end of the mapping in which it starts. */
    static final class PeerCopyStopsAtMappingEnd extends SoundDriver {
        private final NavigableMap<Long, Long> mappings = new ConcurrentSkipListMap<>();

        PeerCopyStopsAtMappingEnd(Backend real) {
            super(real);
        }

        @Override
        public void map(int device, long address, long bytes, long page) {
            super.map(device, address, bytes, page);
            mappings.put(address, bytes);
        }

        @Override
        public void unmap(int device, long address, long bytes) {
            super.unmap(device, address, bytes);
            mappings.remove(address);
        }

        @Override
        public void copyPeer(
                int device, long stream, int sourceDevice, long source, int targetDevice, long target, long bytes) {
            long start = startOf(mappings, target);
            long moved = start == 0 ? bytes : Math.min(bytes, start + mappings.get(start) - target);
            super.copyPeer(device, stream, sourceDevice, source, targetDevice, target, moved);
        }
    }

    /**
     * Granted addresses are remembered past an unmap, so a new mapping at the same address stays closed to the peer.
     */
    static final class GrantCacheSurvivesUnmap extends SoundDriver {
        private final Set<List<Long>> granted = ConcurrentHashMap.newKeySet();

        GrantCacheSurvivesUnmap(Backend real) {
            super(real);
        }

        @Override
        public void grantAccess(int device, long address, long bytes, int peer) {
            if (granted.add(key(peer, address))) {
                super.grantAccess(device, address, bytes, peer);
            }
        }

        @Override
        public void unreserve(int device, long address, long bytes) {
            granted.removeIf(grant -> grant.get(1) >= address && grant.get(1) - address < bytes);
            super.unreserve(device, address, bytes);
        }
    }

    /** A page of several granules that is mapped again at another address has its last granule cleared. */
    static final class MovedLargePageIsScrubbed extends SoundDriver {
        private final Map<List<Long>, Long> places = new ConcurrentHashMap<>();

        MovedLargePageIsScrubbed(Backend real) {
            super(real);
        }

        @Override
        public void map(int device, long address, long bytes, long page) {
            super.map(device, address, bytes, page);
            Long before = places.put(key(device, page), address);
            long granule = granularity(device);
            if (before != null && before != address && bytes > granule) {
                super.fill(device, defaultStream(device), address + bytes - granule, granule, (byte) 0);
                super.synchronizeStream(device, defaultStream(device));
            }
        }

        @Override
        public void destroyPage(int device, long page, long bytes) {
            places.remove(key(device, page));
            super.destroyPage(device, page, bytes);
        }
    }

    /** A page that was ever opened to a peer keeps the peer's reference, so destroying it frees nothing. */
    static final class GrantedPageLeaks extends SoundDriver {
        private final Map<Long, Long> mapped = new ConcurrentHashMap<>();
        private final Set<List<Long>> shared = ConcurrentHashMap.newKeySet();

        GrantedPageLeaks(Backend real) {
            super(real);
        }

        @Override
        public void map(int device, long address, long bytes, long page) {
            super.map(device, address, bytes, page);
            mapped.put(address, page);
        }

        @Override
        public void grantAccess(int device, long address, long bytes, int peer) {
            super.grantAccess(device, address, bytes, peer);
            shared.add(key(device, mapped.get(address)));
        }

        @Override
        public void destroyPage(int device, long page, long bytes) {
            if (!shared.remove(key(device, page))) {
                super.destroyPage(device, page, bytes);
            }
        }
    }

    /** A fill that spans three or more mappings is split only once, and stops at the end of the second. */
    static final class FillSpansTwoMappingsAtMost extends SoundDriver {
        private final NavigableMap<Long, Long> mappings = new ConcurrentSkipListMap<>();

        FillSpansTwoMappingsAtMost(Backend real) {
            super(real);
        }

        @Override
        public void map(int device, long address, long bytes, long page) {
            super.map(device, address, bytes, page);
            mappings.put(address, bytes);
        }

        @Override
        public void unmap(int device, long address, long bytes) {
            super.unmap(device, address, bytes);
            mappings.remove(address);
        }

        @Override
        public void fill(int device, long stream, long address, long bytes, byte value) {
            long start = startOf(mappings, address);
            long next = start == 0 ? 0 : start + mappings.get(start);
            long reach = start == 0 ? bytes : next + mappings.getOrDefault(next, 0L) - address;
            super.fill(device, stream, address, Math.min(bytes, reach), value);
        }
    }

    /** Sorts the pages of a batch by handle in order to merge neighbours, and then maps them in that order. */
    static final class MapAllSortsPages extends SoundDriver {
        MapAllSortsPages(Backend real) {
            super(real);
        }

        @Override
        public void mapAll(int device, long address, long pageBytes, long[] pages, Runnable afterEach) {
            super.mapAll(
                    device, address, pageBytes, Arrays.stream(pages).sorted().toArray(), afterEach);
        }
    }
}
