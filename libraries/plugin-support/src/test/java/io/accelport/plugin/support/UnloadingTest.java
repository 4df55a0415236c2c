package io.accelport.plugin.support;

import static org.assertj.core.api.Assertions.assertThat;

import io.accelport.spi.BackendContext;
import java.lang.invoke.MethodHandles;
import java.lang.management.ManagementFactory;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Supplier;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

@Tag("slow")
@Tag("jdk25")
class UnloadingTest {
    private static final String BINDINGS = "io.accelport.plugin.support.Probes#bindings";
    private static final int GENERATIONS = 20;
    private static Path probe;

    @BeforeAll
    static void build(@TempDir Path folder) throws Exception {
        probe = Probes.build(folder.resolve("libprobe.so"), 1);
    }

    @ParameterizedTest
    @MethodSource(BINDINGS)
    void pluginsThatShareThisModuleAreCollectedAndTheLibraryIsUnmapped(Binding binding) throws Exception {
        assertThat(swapInFreshJvm(binding, false)).isEqualTo("0 loaders left, unmapped, classes flat");
    }

    @ParameterizedTest
    @MethodSource(BINDINGS)
    void pluginsWithTheirOwnCopyOfThisModuleAreCollectedToo(Binding binding) throws Exception {
        assertThat(swapInFreshJvm(binding, true)).isEqualTo("0 loaders left, unmapped, classes flat");
    }

    private static String swapInFreshJvm(Binding binding, boolean ownCopy) throws Exception {
        return Probes.run(
                        Swaps.class,
                        Map.of(),
                        "-XX:SoftRefLRUPolicyMSPerMB=0",
                        "-XX:TieredStopAtLevel=1",
                        "-Dprobe=" + probe,
                        "-Daccelport.binding=" + binding,
                        "-DownCopy=" + ownCopy)
                .strip();
    }

    @ParameterizedTest
    @MethodSource(BINDINGS)
    void twoCopiesOfThisModuleShareOneInitialisation(Binding binding) throws Exception {
        try (DriverLibrary library = Probes.open(probe, binding);
                PluginLoader one = new PluginLoader(true);
                PluginLoader two = new PluginLoader(true)) {
            ProbeApi api = library.bind(MethodHandles.lookup(), ProbeApi.class);
            AutoCloseable first = one.start(probe.toString());
            AutoCloseable second = two.start(probe.toString());
            assertThat(api.timesInitialised()).isEqualTo(1);
            first.close();
            assertThat(api.timesFinalised()).isZero();
            second.close();
            assertThat(api.timesFinalised()).isEqualTo(1);
        }
    }

    /** A plugin that uses every kind of call. */
    public static final class Plugin implements AutoCloseable {
        private final DriverLibrary library;
        private final ProbeApi api;
        private final Object reference;

        public Plugin(String file) {
            library = LibrarySearch.of("probe", "the probe").open(BackendContext.of(Map.of("library", file)));
            api = library.bind(MethodHandles.lookup(), ProbeApi.class);
            reference = library.retain(() -> api.initialise() > 0);
            try (Scratch scratch = Scratch.open()) {
                api.store(scratch.word());
                api.copy64(scratch.allocate(64), scratch.string(api.text(1).repeat(10)), 0);
            }
        }

        @Override
        public void close() {
            library.release(reference, api::finalise);
            library.close();
        }
    }

    /** Starts and removes plugins on a pool thread that outlives them all. */
    static final class Swaps {
        public static void main(String[] args) throws Exception {
            Path file = Path.of(System.getProperty("probe"));
            com.sun.jna.Memory keepsCleanerRunning = null;
            ExecutorService pool = Executors.newSingleThreadExecutor(task -> {
                Thread thread = new Thread(task);
                thread.setDaemon(true);
                return thread;
            });
            List<WeakReference<ClassLoader>> loaders = new ArrayList<>();
            Supplier<Long> left = () ->
                    loaders.stream().filter(loader -> !loader.refersTo(null)).count();
            int[] classes = new int[2];
            for (int half = 0; half < 2; half++) {
                for (int i = 0; i < GENERATIONS; i++) {
                    loaders.add(pool.submit(() -> useOnce(file)).get());
                    // The first plugin has started JNA's cleaner thread, and other code now keeps that busy.
                    keepsCleanerRunning = keepsCleanerRunning == null ? new com.sun.jna.Memory(1) : keepsCleanerRunning;
                }
                for (int i = 0; i < 20 && (i < 3 || left.get() > 0); i++) {
                    System.gc();
                    Thread.sleep(10);
                }
                classes[half] = ManagementFactory.getClassLoadingMXBean().getLoadedClassCount();
            }
            int growth = classes[1] - classes[0];
            System.out.println(left.get() + " loaders left, " + (Probes.isMapped(file) ? "mapped" : "unmapped")
                    + ", classes " + (growth < GENERATIONS ? "flat" : "up by " + growth));
            pool.shutdown();
            keepsCleanerRunning.close();
        }

        private static WeakReference<ClassLoader> useOnce(Path file) throws Exception {
            Thread thread = Thread.currentThread();
            try (PluginLoader loader = new PluginLoader(Boolean.getBoolean("ownCopy"))) {
                thread.setContextClassLoader(loader);
                loader.start(file.toString()).close();
                return new WeakReference<>(loader);
            } finally {
                thread.setContextClassLoader(null);
            }
        }
    }

    /** Defines the test's classes anew, and this module's too if asked. JNA and the SPI stay shared. */
    private static final class PluginLoader extends URLClassLoader {
        PluginLoader(boolean ownCopy) {
            super(
                    ownCopy ? new URL[] {home(Plugin.class), home(Scratch.class)} : new URL[] {home(Plugin.class)},
                    UnloadingTest.class.getClassLoader());
        }

        private static URL home(Class<?> type) {
            return type.getProtectionDomain().getCodeSource().getLocation();
        }

        AutoCloseable start(String file) throws ReflectiveOperationException {
            return (AutoCloseable) loadClass(Plugin.class.getName())
                    .getConstructor(String.class)
                    .newInstance(file);
        }

        @Override
        protected synchronized Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            Class<?> loaded = findLoadedClass(name);
            if (loaded != null) {
                return loaded;
            }
            return findResource(name.replace('.', '/') + ".class") != null
                    ? findClass(name)
                    : super.loadClass(name, resolve);
        }
    }
}
