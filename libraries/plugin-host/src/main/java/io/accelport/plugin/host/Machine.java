package io.accelport.plugin.host;

import io.accelport.spi.ByteSizes;
import io.accelport.spi.DeviceLostException;
import io.accelport.spi.DriverError;
import io.accelport.spi.OutOfDeviceMemoryException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.Supplier;

/**
 * One generation's view of the state that all generations share. Only JDK and SPI types go into that state, and whoever
 * changes the shape of a part must change {@link #DOMAIN}.
 */
final class Machine {
    static final String DOMAIN = "accelport host, layout 1";

    private static final String FAULTS = "faults";
    private static final String TOTAL_BYTES = "total bytes";
    private static final int OUT_OF_MEMORY = 1;
    private static final int WORK_FAILED = 2;

    private final Map<String, Object> state;
    private final AtomicReferenceArray<String> faults;
    private final long totalBytes;
    private final AtomicLong heldBytes;
    private final AtomicLong lastHandle;
    private final AtomicLong generations;

    Machine(Map<String, Object> state) {
        this.state = state;
        faults = part(FAULTS, () -> new AtomicReferenceArray<>(1));
        totalBytes = part(TOTAL_BYTES, () -> 0L);
        heldBytes = part("held bytes", AtomicLong::new);
        lastHandle = part("last handle", () -> new AtomicLong(deviceCount()));
        generations = part("generations", AtomicLong::new);
    }

    static Machine create(int devices, long totalBytes) {
        return new Machine(
                new ConcurrentHashMap<>(Map.of(FAULTS, new AtomicReferenceArray<>(devices), TOTAL_BYTES, totalBytes)));
    }

    /** Returns a part of the state, which the first generation to ask for creates. */
    @SuppressWarnings("unchecked") // The domain fixes each part's type.
    <T> T part(String name, Supplier<T> initial) {
        return (T) state.computeIfAbsent(name, absent -> initial.get());
    }

    Map<String, Object> state() {
        return state;
    }

    void attach() {
        generations.incrementAndGet();
    }

    /** Returns whether no generation is left. */
    boolean leave() {
        return generations.decrementAndGet() == 0;
    }

    int deviceCount() {
        return faults.length();
    }

    /** Returns a number above every device's ordinal, and different each time. */
    long newHandle() {
        return lastHandle.incrementAndGet();
    }

    long totalBytes() {
        return totalBytes;
    }

    long freeBytes() {
        return totalBytes - heldBytes.get();
    }

    /** Reserves memory. The operating system would grant more than it has, and kill the process on first use. */
    void take(int device, String call, long bytes) {
        long held = heldBytes.getAndUpdate(before -> bytes <= totalBytes - before ? before + bytes : before);
        if (bytes > totalBytes - held) {
            throw outOfMemory(
                    device,
                    call,
                    "asked for " + ByteSizes.format(bytes) + ", and the machine has "
                            + ByteSizes.format(totalBytes - held) + " left of " + ByteSizes.format(totalBytes));
        }
    }

    void giveBack(long bytes) {
        heldBytes.addAndGet(-bytes);
    }

    static OutOfDeviceMemoryException outOfMemory(int device, String call, String cause) {
        return new OutOfDeviceMemoryException(
                DriverError.of("host:" + device, call, OUT_OF_MEMORY, "out of memory: " + cause));
    }

    /** Loses a device. The cause is text, since an exception would hold on to the classes in its stack trace. */
    void fail(int device, String cause) {
        faults.compareAndSet(device, null, cause);
    }

    boolean isLost(int device) {
        return faults.get(device) != null;
    }

    void checkAlive(int device, String call) {
        String cause = faults.get(device);
        if (cause != null) {
            throw new DeviceLostException(DriverError.of("host:" + device, call, WORK_FAILED, cause));
        }
    }
}
