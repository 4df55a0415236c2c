package io.accelport.plugin.sim;

import io.accelport.spi.HostMemory;
import io.accelport.spi.HostRegion;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/**
 * The bytes of one allocation or page. They are kept in chunks, and a chunk that repeats one byte takes no real memory,
 * so a buffer of many gigabytes is cheap until it is filled with varied data.
 */
final class Storage {
    static final int CHUNK = 1 << 16;

    private final long size;
    private final Map<Long, HostRegion> varied = new HashMap<>();
    private final Map<Long, Byte> repeated = new HashMap<>();
    private boolean released;

    Storage(long size) {
        this.size = size;
    }

    long size() {
        return size;
    }

    boolean released() {
        return released;
    }

    /** Reads a range within one chunk into an array. */
    void read(long offset, byte[] target, int start, int length) {
        HostRegion chunk = varied.get(offset / CHUNK);
        if (chunk == null) {
            Arrays.fill(target, start, start + length, repeated.getOrDefault(offset / CHUNK, Simulator.FRESH_BYTE));
        } else {
            chunk.window(offset % CHUNK, length).get(target, start, length);
        }
    }

    /** Writes the start of an array to a range within one chunk. */
    void write(long offset, byte[] source, int length) {
        long index = offset / CHUNK;
        if (length == CHUNK && Arrays.equals(source, 0, CHUNK - 1, source, 1, CHUNK)) {
            HostRegion old = varied.remove(index);
            if (old != null) {
                HostMemory.free(old.address());
            }
            repeated.put(index, source[0]);
        } else {
            varied.computeIfAbsent(index, this::spellOut)
                    .window(offset % CHUNK, length)
                    .put(source, 0, length);
        }
    }

    void release() {
        varied.values().forEach(chunk -> HostMemory.free(chunk.address()));
        varied.clear();
        repeated.clear();
        released = true;
    }

    private HostRegion spellOut(long index) {
        HostRegion chunk = HostRegion.at(HostMemory.allocate(CHUNK, Long.BYTES), CHUNK);
        long word = Byte.toUnsignedLong(repeated.getOrDefault(index, Simulator.FRESH_BYTE)) * 0x0101010101010101L;
        ByteBuffer window = chunk.window(0, CHUNK);
        for (int at = 0; at < CHUNK; at += Long.BYTES) {
            window.putLong(at, word);
        }
        return chunk;
    }
}
