package io.accelport.conformance.internal.rig;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Asks Linux how much memory is left, since it ends a process that takes too much instead of refusing it. */
final class SpareHostMemory {
    private SpareHostMemory() {}

    static long bytes() {
        long machine = number("/proc/meminfo", "MemAvailable:", Long.MAX_VALUE / 1024) * 1024;
        long container = number("/sys/fs/cgroup/memory.max", "", Long.MAX_VALUE)
                - number("/sys/fs/cgroup/memory.stat", "anon ", 0);
        long olderContainer = number("/sys/fs/cgroup/memory/memory.limit_in_bytes", "", Long.MAX_VALUE)
                - number("/sys/fs/cgroup/memory/memory.stat", "total_rss ", 0);
        return Math.min(machine, Math.min(container, olderContainer));
    }

    private static long number(String file, String label, long otherwise) {
        try {
            return Files.readAllLines(Path.of(file)).stream()
                    .filter(line -> line.startsWith(label))
                    .map(line -> Long.parseLong(line.replaceAll("\\D", "")))
                    .findFirst()
                    .orElse(otherwise);
        } catch (IOException | NumberFormatException noLimit) {
            return otherwise;
        }
    }
}
