package io.accelport.examples.hotswap;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import javax.management.JMException;
import javax.management.ObjectName;

/** What the JVM holds after a full collection. */
record JvmCensus(long pluginLoaders, long metaspaceBytes, int threads, long residentKib) {
    private static final int MOST_COLLECTIONS = 20;

    /** A loader may need several collections, so this goes on until only so many are left, or it gives up. */
    static JvmCensus take(long loadersExpected) throws JMException {
        long loaders = Long.MAX_VALUE;
        for (int i = 0; i < MOST_COLLECTIONS && (i < 2 || loaders > loadersExpected); i++) {
            System.gc();
            loaders = countPluginLoaders();
        }
        long metaspace = ManagementFactory.getMemoryPoolMXBeans().stream()
                .filter(pool -> pool.getName().equals("Metaspace"))
                .mapToLong(pool -> pool.getUsage().getUsed())
                .sum();
        return new JvmCensus(
                loaders, metaspace, ManagementFactory.getThreadMXBean().getThreadCount(), readResidentKib());
    }

    /** Is 0 where the system does not tell. */
    private static long readResidentKib() {
        try (Stream<String> lines = Files.lines(Path.of("/proc/self/status"))) {
            return lines.filter(line -> line.startsWith("VmRSS:"))
                    .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")))
                    .sum();
        } catch (IOException notLinux) {
            return 0;
        }
    }

    /** Asks as {@code jcmd VM.classloader_stats} does, and counts the loaders of bundles and of plugin jars. */
    private static long countPluginLoaders() throws JMException {
        Object table = ManagementFactory.getPlatformMBeanServer()
                .invoke(
                        new ObjectName("com.sun.management:type=DiagnosticCommand"),
                        "vmClassloaderStats",
                        new Object[] {null},
                        new String[] {String[].class.getName()});
        return table.toString()
                .lines()
                .filter(line -> line.endsWith("$BundleClassLoader") || line.endsWith(".PluginLoader"))
                .count();
    }
}
