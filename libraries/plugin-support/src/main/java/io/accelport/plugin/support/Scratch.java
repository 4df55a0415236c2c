package io.accelport.plugin.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.accelport.spi.HostMemory;
import io.accelport.spi.HostRegion;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLongArray;
import org.jspecify.annotations.Nullable;

/**
 * Native memory for the out-parameters, structures and strings of a call. Open it in a {@code try}; one thread uses it,
 * and all its memory is gone when it closes. Scopes may nest. Up to 8 KiB in a scope makes no garbage.
 *
 * <p>Accessors take addresses, so a structure's field is at {@code address + offset}. They use native byte order, and
 * throw {@link IndexOutOfBoundsException} outside the scope's memory.
 */
public final class Scratch implements AutoCloseable {
    // A thread borrows from a fixed pool, at a slot chosen by its id. Nothing is stored in the thread, so there is
    // nothing to pin a class loader, and a million virtual threads cost no more than a few platform ones.
    private static final int SLOTS = 256;
    private static final int PROBES = 16;
    private static final int CLAIM_STRIDE = 16;
    private static final int UNPOOLED = -1;
    private static final int PAGE_BYTES = 8192;
    private static final int ALIGNMENT = 16;
    private static final int LONGEST_STRING = 1 << 30;

    /** For each slot, on a cache line of its own, the id of the thread that has it, or 0. It guards the pool's entry. */
    private static final AtomicLongArray CLAIMS = new AtomicLongArray(SLOTS * CLAIM_STRIDE);

    private static final @Nullable Scratch[] POOL = new Scratch[SLOTS];

    private final int slot;
    private final ByteBuffer page;
    private final long base;
    private int used;
    private @Nullable List<HostRegion> overflow;

    private Scratch(int slot, int bytes) {
        this.slot = slot;
        page = ByteBuffer.allocateDirect(bytes + ALIGNMENT)
                .alignedSlice(ALIGNMENT)
                .order(ByteOrder.nativeOrder());
        base = HostRegion.of(page).address();
    }

    /** Opens an empty scope. It never blocks once the pool is warm, so it may be used while a device is bound. */
    public static Scratch open() {
        long thread = Thread.currentThread().getId();
        for (int probe = 0; probe < PROBES; probe++) {
            int slot = (int) (thread + probe) & (SLOTS - 1);
            if (CLAIMS.compareAndSet(slot * CLAIM_STRIDE, 0, thread)) {
                Scratch pooled = POOL[slot];
                return pooled != null ? pooled : fill(slot);
            }
        }
        return new Scratch(UNPOOLED, 0);
    }

    private static Scratch fill(int slot) {
        try {
            Scratch scratch = new Scratch(slot, PAGE_BYTES);
            POOL[slot] = scratch;
            return scratch;
        } catch (RuntimeException | Error e) {
            CLAIMS.set(slot * CLAIM_STRIDE, 0);
            throw e;
        }
    }

    /** Copies a zero-terminated UTF-8 string from any address that the caller vouches for. Address 0 gives null. */
    public static @Nullable String stringAt(long address) {
        return address == 0
                ? null
                : terminated(HostRegion.at(address, LONGEST_STRING).window(0, LONGEST_STRING));
    }

    private static String terminated(ByteBuffer text) {
        int length = 0;
        while (length < text.limit() && text.get(length) != 0) {
            length++;
        }
        byte[] bytes = new byte[length];
        text.get(0, bytes);
        return new String(bytes, UTF_8);
    }

    /** Returns the address of eight zeroed bytes: room for any scalar or pointer that a call writes. */
    public long word() {
        return word(0);
    }

    /** Returns the address of eight bytes that hold the value. */
    public long word(long value) {
        int offset = used;
        if (offset > page.capacity() - Long.BYTES) {
            long address = allocateApart(Long.BYTES);
            putLong(address, value);
            return address;
        }
        page.putLong(offset, value);
        used = offset + ALIGNMENT;
        return base + offset;
    }

    /** Returns the address of this many zeroed bytes, aligned to 16. */
    public long allocate(int bytes) {
        if (bytes < 0) {
            throw new IllegalArgumentException("Cannot allocate " + bytes + " bytes.");
        }
        int offset = used;
        if (bytes > page.capacity() - offset) {
            return allocateApart(bytes);
        }
        used = offset + ((bytes + ALIGNMENT - 1) & -ALIGNMENT);
        for (int at = offset; at < used; at += Long.BYTES) {
            page.putLong(at, 0);
        }
        return base + offset;
    }

    private long allocateApart(int bytes) {
        if (overflow == null) {
            overflow = new ArrayList<>();
        }
        HostRegion region = HostRegion.at(HostMemory.allocate(bytes, ALIGNMENT), bytes);
        overflow.add(region);
        ByteBuffer window = region.window(0, bytes);
        while (window.hasRemaining()) {
            window.put((byte) 0);
        }
        return region.address();
    }

    /** Returns the address of a copy of the bytes, with a zero after them for calls that take them as text. */
    public long bytes(byte[] bytes) {
        long address = allocate(bytes.length + 1);
        putBytes(address, bytes);
        return address;
    }

    /** Returns the address of the text as a zero-terminated UTF-8 string. */
    public long string(String text) {
        return bytes(text.getBytes(UTF_8));
    }

    /** Reads 32 bits. */
    public int getInt(long address) {
        return inPage(address, Integer.BYTES)
                ? page.getInt((int) (address - base))
                : from(address).getInt(0);
    }

    /** Reads 64 bits. */
    public long getLong(long address) {
        return inPage(address, Long.BYTES)
                ? page.getLong((int) (address - base))
                : from(address).getLong(0);
    }

    /** Reads a {@code float}. */
    public float getFloat(long address) {
        return Float.intBitsToFloat(getInt(address));
    }

    /** Copies bytes out. */
    public byte[] getBytes(long address, int length) {
        byte[] bytes = new byte[length];
        from(address).get(0, bytes);
        return bytes;
    }

    /** Reads UTF-8 text up to its terminator, or else up to the end of the scope's memory. */
    public String getString(long address) {
        return terminated(from(address));
    }

    /** Writes 8 bits. */
    public void putByte(long address, byte value) {
        if (inPage(address, 1)) {
            page.put((int) (address - base), value);
        } else {
            from(address).put(0, value);
        }
    }

    /** Writes 16 bits. */
    public void putShort(long address, short value) {
        if (inPage(address, Short.BYTES)) {
            page.putShort((int) (address - base), value);
        } else {
            from(address).putShort(0, value);
        }
    }

    /** Writes 32 bits. */
    public void putInt(long address, int value) {
        if (inPage(address, Integer.BYTES)) {
            page.putInt((int) (address - base), value);
        } else {
            from(address).putInt(0, value);
        }
    }

    /** Writes 64 bits. */
    public void putLong(long address, long value) {
        if (inPage(address, Long.BYTES)) {
            page.putLong((int) (address - base), value);
        } else {
            from(address).putLong(0, value);
        }
    }

    /** Copies bytes in. */
    public void putBytes(long address, byte[] bytes) {
        from(address).put(0, bytes);
    }

    private boolean inPage(long address, int length) {
        long offset = address - base;
        return offset >= 0 && offset <= used - length;
    }

    /** Views the memory from an address to the end of the page's used part, or of the block apart that it is in. */
    private ByteBuffer from(long address) {
        if (overflow != null) {
            for (HostRegion region : overflow) {
                long offset = address - region.address();
                if (offset >= 0 && offset < region.size()) {
                    return region.window(offset, (int) (region.size() - offset));
                }
            }
        }
        if (inPage(address, 0)) {
            int offset = (int) (address - base);
            return page.slice(offset, used - offset).order(ByteOrder.nativeOrder());
        }
        throw new IndexOutOfBoundsException("0x" + Long.toHexString(address) + " is not in this scratch scope.");
    }

    /** Takes back all of the scope's memory. The object must not be used again. */
    @Override
    public void close() {
        int claim = slot * CLAIM_STRIDE;
        if (slot != UNPOOLED && CLAIMS.getPlain(claim) != Thread.currentThread().getId()) {
            return;
        }
        used = 0;
        if (overflow != null) {
            for (HostRegion region : overflow) {
                HostMemory.free(region.address());
            }
            overflow = null;
        }
        if (slot != UNPOOLED) {
            CLAIMS.setRelease(claim, 0);
        }
    }
}
