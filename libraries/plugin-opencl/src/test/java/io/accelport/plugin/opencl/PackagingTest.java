package io.accelport.plugin.opencl;

import static org.assertj.core.api.Assertions.assertThat;

import io.accelport.runtime.Accelport;
import io.accelport.runtime.DeviceBuffer;
import io.accelport.runtime.DeviceStream;
import io.accelport.spi.BackendUnavailableException;
import io.accelport.spi.kernel.Kernels;
import java.io.File;
import java.lang.ref.WeakReference;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.spi.ToolProvider;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs the plugin as a jar, under an application that has neither JNA nor plugin-support. */
class PackagingTest {
    private static final String[] CORE = {
        "io.accelport.spi.Backend",
        "io.accelport.registry.BackendStatus",
        "io.accelport.allocator.MemoryStats",
        "io.accelport.runtime.Accelport",
        "org.slf4j.Logger"
    };
    private static final String[] SUPPORT = {
        "io.accelport.plugin.support.Scratch", "com.sun.jna.Native", "org.objectweb.asm.ClassWriter"
    };

    @TempDir
    Path folder;

    @BeforeEach
    void layOut() throws Exception {
        Pocl.require();
        jars("core", CORE);
        jars("plugins", OpenClProvider.class.getName());
        jars("plugins/lib", SUPPORT);
        String application = Application.class.getName().replace('.', '/') + ".class";
        Path copy = folder.resolve("application").resolve(application);
        Files.createDirectories(copy.getParent());
        Files.copy(home(Application.class).resolve(application), copy);
    }

    private static Path home(Class<?> type) throws Exception {
        return Path.of(type.getProtectionDomain().getCodeSource().getLocation().toURI());
    }

    private void jars(String subfolder, String... classes) throws Exception {
        Path target = Files.createDirectories(folder.resolve(subfolder));
        for (String name : classes) {
            Path home = home(Class.forName(name, false, getClass().getClassLoader()));
            Path jar = target.resolve(name + ".jar");
            if (Files.isDirectory(home)) {
                int status = ToolProvider.findFirst("jar")
                        .orElseThrow()
                        .run(System.out, System.err, "cMf", jar.toString(), "-C", home.toString(), ".");
                assertThat(status).isZero();
            } else {
                Files.copy(home, jar);
            }
        }
    }

    private String run(String binding, String... arguments) throws Exception {
        List<String> all = new ArrayList<>(List.of(
                "-Daccelport.binding=" + binding,
                "-Dslf4j.provider=org.slf4j.helpers.NOP_FallbackServiceProvider",
                "-Dslf4j.internal.verbosity=ERROR"));
        all.addAll(List.of(arguments));
        return ChildJvm.java(folder, Map.of(), all);
    }

    private String runWithFolder(String binding) throws Exception {
        String classPath = "application" + File.pathSeparator + "core/*";
        return run(
                binding,
                "--enable-native-access=ALL-UNNAMED",
                "-XX:SoftRefLRUPolicyMSPerMB=0",
                "-cp",
                classPath,
                Application.class.getName(),
                "plugins");
    }

    @ParameterizedTest
    @MethodSource(Pocl.BINDINGS)
    void itWorksFromAPluginFolderAndIsCollectedAfterwards(String binding) throws Exception {
        assertThat(runWithFolder(binding).lines()).containsExactly("[1, 2, 3] in no module", "collected");
    }

    @ParameterizedTest
    @MethodSource(Pocl.BINDINGS)
    void aFolderWithoutJnaSaysWhatIsMissingUnlessJnaIsNotNeeded(String binding) throws Exception {
        Files.delete(folder.resolve("plugins/lib/com.sun.jna.Native.jar"));
        assertThat(runWithFolder(binding))
                .contains(binding.equals("jna") ? "Put JNA and ASM beside plugin-support" : "[1, 2, 3]");
    }

    @ParameterizedTest
    @MethodSource(Pocl.BINDINGS)
    void aFolderWithoutAsmSaysWhatIsMissing(String binding) throws Exception {
        Files.delete(folder.resolve("plugins/lib/org.objectweb.asm.ClassWriter.jar"));
        assertThat(runWithFolder(binding)).contains("org/objectweb/asm").doesNotContain("[1, 2, 3]");
    }

    @ParameterizedTest
    @MethodSource(Pocl.BINDINGS)
    void itWorksOnTheModulePathWithNoWarning(String binding) throws Exception {
        String output = run(
                binding,
                "--enable-native-access=io.accelport.spi,io.accelport.plugin.support,com.sun.jna",
                "--module-path=" + String.join(File.pathSeparator, "core", "plugins", "plugins/lib"),
                "--add-modules=io.accelport.runtime",
                // The application shares the plugin's package, so it can only be run from inside that module.
                "--patch-module=io.accelport.plugin.opencl=application",
                "--add-reads=io.accelport.plugin.opencl=io.accelport.runtime",
                "--module=io.accelport.plugin.opencl/" + Application.class.getName());
        assertThat(output).isEqualTo("[1, 2, 3] in io.accelport.plugin.opencl");
    }

    static final class Application {
        public static void main(String[] args) throws InterruptedException {
            WeakReference<ClassLoader> plugin;
            try {
                plugin = use(args);
            } catch (BackendUnavailableException e) {
                System.out.println(e.getMessage());
                return;
            }
            if (args.length > 0) {
                for (int i = 0; i < 100 && !plugin.refersTo(null); i++) {
                    System.gc();
                    Thread.sleep(10);
                }
                System.out.println(plugin.refersTo(null) ? "collected" : "still loaded");
            }
        }

        private static WeakReference<ClassLoader> use(String[] folders) {
            try (Accelport port = Accelport.open(
                            options -> Arrays.stream(folders).map(Path::of).forEach(options::pluginFolder));
                    DeviceStream stream = port.device("opencl:1").newStream();
                    DeviceBuffer buffer = stream.allocate(12)) {
                int[] values = new int[3];
                stream.copy(new int[] {1, 2, 3}, buffer);
                stream.copy(buffer, values);
                Class<?> type = stream.device().withCapability(Kernels.class, Object::getClass);
                System.out.println(Arrays.toString(values) + " in "
                        + (type.getModule().isNamed() ? type.getModule().getName() : "no module"));
                return new WeakReference<>(type.getClassLoader());
            }
        }
    }
}
