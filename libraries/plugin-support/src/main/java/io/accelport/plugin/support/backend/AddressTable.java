package io.accelport.plugin.support.backend;

import io.accelport.spi.BadArgumentException;
import io.accelport.spi.ByteSizes;
import io.accelport.spi.OutOfDeviceMemoryException;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/**
 * Invents device addresses for a driver that works in buffer handles and offsets, as Vulkan and Metal do.
 *
 * <p>An address is a slot's number above 40 bits of offset, so it is never 0, has any alignment and supports arithmetic.
 * One table can serve all of a backend's devices. Any thread may call. No call takes a lock, and a look-up makes no garbage.
 *
 * @since 0.2
 */
public final class AddressTable {
    private static final int OFFSET_BITS = 40;
    private static final long LARGEST = (1L << OFFSET_BITS) - 1;
    private static final int ROW = 2048;

    /** Rows of slots, each of which holds a handle and a size. Slot 0 is never used. */
    private final AtomicReferenceArray<@Nullable AtomicReferenceArray<long @Nullable []>> rows;

    private final AtomicInteger lastSlot;
    private final Queue<Integer> freeSlots;

    /** Makes a table of its own, for a backend that does not hand over. */
    public AddressTable() {
        rows = new AtomicReferenceArray<>(ROW);
        lastSlot = new AtomicInteger();
        freeSlots = new ConcurrentLinkedQueue<>();
    }

    /** Finds or makes the session's table, which a successor adopts with all its addresses. */
    public AddressTable(DriverSession session) {
        rows = session.shared("address table: rows", () -> new AtomicReferenceArray<>(ROW));
        lastSlot = session.shared("address table: last slot", AtomicInteger::new);
        freeSlots = session.shared("address table: free slots", ConcurrentLinkedQueue::new);
    }

    /**
     * Returns a new address for a buffer's first byte. If this throws, the caller still has to free the buffer.
     *
     * @throws OutOfDeviceMemoryException if the buffer has 1 TiB or more, or four million buffers are live
     * @throws BadArgumentException if the size is not above zero
     */
    public long add(long handle, long bytes) {
        if (bytes <= 0) {
            throw new BadArgumentException("A buffer of " + bytes + " bytes cannot have an address.");
        }
        if (bytes > LARGEST) {
            throw new OutOfDeviceMemoryException(
                    "An address table takes buffers below 1 TiB, but this one has " + ByteSizes.format(bytes) + ".");
        }
        Integer free = freeSlots.poll();
        int slot = free != null ? free : lastSlot.updateAndGet(last -> Math.min(last + 1, ROW * ROW));
        if (slot == ROW * ROW) {
            throw new OutOfDeviceMemoryException("An address table takes at most " + (slot - 1) + " live buffers.");
        }
        AtomicReferenceArray<long @Nullable []> row = rows.get(slot / ROW);
        while (row == null) {
            rows.compareAndSet(slot / ROW, null, new AtomicReferenceArray<>(ROW));
            row = rows.get(slot / ROW);
        }
        row.set(slot % ROW, new long[] {handle, bytes});
        return (long) slot << OFFSET_BITS;
    }

    /**
     * Forgets a buffer, and returns its handle for the caller to free.
     *
     * @throws BadArgumentException unless the address is that of a live buffer's first byte
     */
    public long remove(long address) {
        AtomicReferenceArray<long @Nullable []> row = rowOf(address);
        int slot = (int) (address >>> OFFSET_BITS);
        long[] entry = row == null || offset(address) != 0 ? null : row.getAndSet(slot % ROW, null);
        if (entry == null) {
            throw new BadArgumentException("No buffer starts at 0x" + Long.toHexString(address) + ".");
        }
        freeSlots.add(slot);
        return entry[0];
    }

    /**
     * Returns the handle of the buffer that holds an address.
     *
     * @throws BadArgumentException if no live buffer does
     */
    public long handle(long address) {
        AtomicReferenceArray<long @Nullable []> row = rowOf(address);
        long[] entry = row == null ? null : row.get((int) (address >>> OFFSET_BITS) % ROW);
        if (entry == null || offset(address) >= entry[1]) {
            throw new BadArgumentException("No buffer holds the address 0x" + Long.toHexString(address) + ".");
        }
        return entry[0];
    }

    /** Returns how far an address lies from the start of its buffer. */
    public long offset(long address) {
        return address & LARGEST;
    }

    private @Nullable AtomicReferenceArray<long @Nullable []> rowOf(long address) {
        long row = (address >>> OFFSET_BITS) / ROW;
        return row < ROW ? rows.get((int) row) : null;
    }
}
