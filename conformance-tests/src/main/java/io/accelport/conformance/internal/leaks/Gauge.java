package io.accelport.conformance.internal.leaks;

import io.accelport.conformance.internal.rig.Bench;
import io.accelport.conformance.internal.rig.Expect;
import io.accelport.conformance.internal.rig.Rig;
import io.accelport.spi.ByteSizes;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryType;
import java.lang.management.MemoryUsage;
import java.lang.ref.WeakReference;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.LongSupplier;

/**
 * Something that a leak makes grow.
 *
 * @param floor the least growth in a full batch that counts
 * @param most about how much of it the search may lose
 */
record Gauge(String name, Unit unit, long floor, long most, LongSupplier reading) {
    private static final Path STATUS = Path.of("/proc/self/status");
    private static final long MOST_BYTES = 512 << 20;

    enum Unit {
        BYTES,
        /** Bytes as of the latest collection. */
        HEAP_BYTES,
        COUNT
    }

    /** Returns the gauges that this JVM and system have. Only Linux has those of the process. */
    static List<Gauge> all(Rig rig) {
        List<Gauge> gauges = new ArrayList<>();
        boolean collects = collect();
        if (collects) {
            long most = Runtime.getRuntime().maxMemory() / 16;
            gauges.add(new Gauge("the Java heap", Unit.HEAP_BYTES, 32 << 10, most, Gauge::heapBytes));
        }
        for (int ordinal = 0; ordinal < Math.min(2, rig.session().guard().count()); ordinal++) {
            Bench device = rig.session().device(ordinal);
            long most = Math.min(MOST_BYTES, device.spareBytes() / 8);
            gauges.add(
                    new Gauge("the used memory of device " + ordinal, Unit.BYTES, 64, most, () -> usedBytes(device)));
        }
        if (Files.isReadable(STATUS)) {
            // Direct buffers that are garbage would count as lost.
            if (collects) {
                gauges.add(new Gauge(
                        "the process's native memory", Unit.BYTES, 256 << 10, MOST_BYTES, Gauge::nativeBytes));
                gauges.add(new Gauge(
                        "the process's address space", Unit.BYTES, 4 << 20, MOST_BYTES, () -> status("VmSize:") << 10));
            }
            gauges.add(new Gauge("the number of threads", Unit.COUNT, 4, 128, () -> status("Threads:")));
            gauges.add(new Gauge(
                    "the number of open files",
                    Unit.COUNT,
                    4,
                    128,
                    () -> Objects.requireNonNull(new File("/proc/self/fd").list()).length));
        }
        return gauges;
    }

    /** Collects garbage, and tells whether this JVM does so on request. */
    static boolean collect() {
        WeakReference<Object> garbage = new WeakReference<>(new Object());
        System.gc();
        return garbage.refersTo(null);
    }

    /** Counts memory that was never touched too, which the resident size would not. It is 0 where the system does not tell. */
    static long nativeBytes() {
        return Files.isReadable(STATUS)
                ? (status("VmData:") << 10) - Runtime.getRuntime().totalMemory()
                : 0;
    }

    String format(double amount) {
        return unit == Unit.COUNT ? Long.toString(Math.round(amount)) : ByteSizes.format(Math.round(amount));
    }

    private static long heapBytes() {
        return ManagementFactory.getMemoryPoolMXBeans().stream()
                .filter(pool -> pool.getType() == MemoryType.HEAP)
                .map(MemoryPoolMXBean::getCollectionUsage)
                .filter(Objects::nonNull)
                .mapToLong(MemoryUsage::getUsed)
                .sum();
    }

    private static long usedBytes(Bench device) {
        long total = device.totalBytes();
        long free = device.memory().freeBytes(device.ordinal());
        Expect.that(free >= 0 && free <= total, "0 to " + total + " free bytes", "there are " + free);
        return total - free;
    }

    private static long status(String label) {
        try {
            return Files.readAllLines(STATUS, StandardCharsets.ISO_8859_1).stream()
                    .filter(line -> line.startsWith(label))
                    .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")))
                    .sum();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
