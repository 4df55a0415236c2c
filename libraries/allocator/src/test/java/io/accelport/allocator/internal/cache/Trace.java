package io.accelport.allocator.internal.cache;

import io.accelport.spi.OutOfDeviceMemoryException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.zip.GZIPInputStream;

/** A recorded workload from the test resources. */
record Trace(List<Event> events) {
    private static final Map<String, Trace> LOADED = new ConcurrentHashMap<>();
    private static final int STREAMS = 16;

    record Event(char kind, int id, long bytes, int stream) {}

    /** The number of the event that ran out of memory or -1, a hash of all addresses, and how to free what is left. */
    record Outcome(int outOfMemoryEvent, long addressHash, Runnable freeAll) {}

    static Trace named(String name) {
        return LOADED.computeIfAbsent(name, Trace::read);
    }

    private static Trace read(String name) {
        try (InputStream in =
                new GZIPInputStream(Trace.class.getResourceAsStream("/oracle/traces/" + name + ".trace.gz"))) {
            return new Trace(new String(in.readAllBytes(), StandardCharsets.UTF_8)
                    .lines()
                    .filter(line -> !line.startsWith("#"))
                    .map(Trace::parse)
                    .toList());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Event parse(String line) {
        long[] n = Arrays.stream(line.split(" ", -1))
                .skip(1)
                .mapToLong(Long::parseLong)
                .toArray();
        char kind = line.charAt(0);
        return switch (kind) {
            case 'a' -> new Event(kind, (int) n[0], n[1], (int) n[2]);
            case 'f' -> new Event(kind, (int) n[0], 0, 0);
            case 'r' -> new Event(kind, (int) n[0], 0, (int) n[1]);
            case 's' -> new Event(kind, 0, 0, (int) n[0]);
            default -> new Event(kind, 0, 0, 0);
        };
    }

    boolean emptiesTheCache() {
        return events.stream().anyMatch(event -> event.kind() == 'e');
    }

    Outcome run(CachingAllocator allocator, FakeDriver driver) {
        Block[] blocks = new Block[events.size()];
        Runnable freeAll = () -> {
            Arrays.stream(blocks).filter(block -> block != null).forEach(b -> allocator.free(b, b.ticket()));
            for (int stream = 0; stream < STREAMS; stream++) {
                driver.finish(stream);
            }
        };
        long hash = 0xcbf29ce484222325L;
        for (int i = 0; i < events.size(); i++) {
            Event event = events.get(i);
            Block block = blocks[event.id()];
            switch (event.kind()) {
                case 'a' -> {
                    try {
                        blocks[event.id()] = allocator.allocate(allocator.cacheFor(event.stream()), event.bytes());
                    } catch (OutOfDeviceMemoryException e) {
                        return new Outcome(i, hash, freeAll);
                    }
                    hash = (hash ^ blocks[event.id()].address()) * 0x100000001b3L;
                    hash ^= hash >>> 32;
                }
                case 'f' -> {
                    allocator.free(block, block.ticket());
                    blocks[event.id()] = null;
                }
                case 'r' -> allocator.recordStream(block, block.ticket(), allocator.cacheFor(event.stream()));
                case 's' -> driver.finish(event.stream());
                default -> allocator.emptyCache();
            }
        }
        return new Outcome(-1, hash, freeAll);
    }
}
