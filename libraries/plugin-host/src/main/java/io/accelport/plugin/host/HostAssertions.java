package io.accelport.plugin.host;

import io.accelport.spi.HostMemory;
import io.accelport.spi.HostRegion;
import io.accelport.spi.kernel.AssertionMemory;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** The memory for failed assertions, and the writer of its records. */
final class HostAssertions implements AssertionMemory {
    private static final String KERNEL_THREAD = KernelThread.class.getName();

    /** Its monitor also orders the writers of every generation. */
    private final Set<Long> live;

    HostAssertions(Machine machine) {
        live = machine.part("assertion memory", ConcurrentHashMap::newKeySet);
    }

    @Override
    public long allocateAssertions(int device) {
        long address = HostMemory.allocate(BYTES, Long.BYTES);
        live.add(address);
        return address;
    }

    @Override
    public long assertionsOnDevice(int device, long hostAddress) {
        return hostAddress;
    }

    @Override
    public void freeAssertions(int device, long hostAddress) {
        if (live.remove(hostAddress)) {
            HostMemory.free(hostAddress);
        }
    }

    void releaseAll() {
        live.forEach(HostMemory::free);
        live.clear();
    }

    boolean owns(long address) {
        return live.contains(address);
    }

    /** Counts a failure only once its record is whole, so a reader never sees half of one. */
    void record(long address, String message, int launch, int[] block, int[] thread) {
        ByteBuffer memory = HostRegion.at(address, BYTES).window(0, BYTES);
        synchronized (live) {
            int count = memory.getInt(0);
            if (count >= 0 && count < RECORDS) {
                StackTraceElement site = assertingFrame();
                String file = site.getFileName();
                memory.position(Integer.BYTES + count * RECORD_BYTES);
                putText(memory, message);
                putText(memory, file == null ? site.getClassName() : file);
                putText(memory, site.getMethodName());
                memory.putInt(site.getLineNumber()).putInt(launch);
                memory.putInt(block[0]).putInt(block[1]).putInt(block[2]);
                memory.putInt(thread[0]).putInt(thread[1]).putInt(thread[2]);
                VarHandle.releaseFence();
            }
            memory.putInt(0, count == Integer.MAX_VALUE ? count : count + 1);
        }
    }

    private static StackTraceElement assertingFrame() {
        StackTraceElement[] frames = new Throwable().getStackTrace();
        for (int i = 1; i < frames.length; i++) {
            if (frames[i - 1].getClassName().equals(KERNEL_THREAD)
                    && !frames[i].getClassName().equals(KERNEL_THREAD)) {
                return frames[i];
            }
        }
        return new StackTraceElement("unknown", "unknown", null, 0);
    }

    private static void putText(ByteBuffer memory, String text) {
        byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
        int length = Math.min(bytes.length, TEXT_BYTES - 1);
        while (length < bytes.length && (bytes[length] & 0xC0) == 0x80) {
            length--; // Cut between characters.
        }
        memory.put(bytes, 0, length).put(new byte[TEXT_BYTES - length]);
    }
}
