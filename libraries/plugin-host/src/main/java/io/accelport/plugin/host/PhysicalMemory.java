package io.accelport.plugin.host;

import java.lang.management.ManagementFactory;

/** Finds out how much memory the machine, or the container, has. */
final class PhysicalMemory {
    /** Unless told otherwise, a JVM lets its heap grow to a quarter of the machine. */
    private static final int HEAPS_PER_MACHINE = 4;

    private PhysicalMemory() {}

    static long totalBytes() {
        try {
            // By reflection, since not every OSGi framework exports the package.
            Class<?> bean = Class.forName(
                    "com.sun.management.OperatingSystemMXBean", true, ClassLoader.getPlatformClassLoader());
            long total =
                    (Long) bean.getMethod("getTotalMemorySize").invoke(ManagementFactory.getOperatingSystemMXBean());
            return total > 0 ? total : estimate();
        } catch (ReflectiveOperationException | LinkageError e) {
            return estimate();
        }
    }

    private static long estimate() {
        return Math.min(Runtime.getRuntime().maxMemory(), Long.MAX_VALUE / HEAPS_PER_MACHINE) * HEAPS_PER_MACHINE;
    }
}
