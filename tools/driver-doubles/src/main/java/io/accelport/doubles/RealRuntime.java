package io.accelport.doubles;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A vendor's own runtime that works without an accelerator. A process can load only one of them, so tests reach each
 * through another JVM. Where a runtime is not installed the test is skipped, as by {@link Prerequisites}.
 *
 * <pre>{@code
 * @Tag("slow")
 * @ParameterizedTest
 * @EnumSource(names = {"POCL_7", "INTEL"})
 * void kernelsWorkOn(RealRuntime runtime) {
 *     runtime.runTests(KernelsTest.class);
 * }
 * }</pre>
 */
public enum RealRuntime {
    /** Debian's PoCL, with two devices. Tests of OpenCL run on it unless they ask for another. */
    POCL,
    /** PoCL 7, with two devices. */
    POCL_7,
    /** Intel's OpenCL driver for the CPU, with one device. */
    INTEL,
    /** AMD's HIP runtime 6.3 and its compiler, with two devices of the {@link HsaStandIn}, which runs no GPU code. */
    HIP;

    private static final String VARIABLE = "ACCELPORT_TEST_RUNTIME";

    /** Returns the runtime that this JVM was started for by {@link #runTests} or {@link #runMain}. */
    public static Optional<RealRuntime> current() {
        return Optional.ofNullable(System.getenv(VARIABLE)).map(RealRuntime::valueOf);
    }

    /** Returns the type of the backend that serves it. */
    public String type() {
        return this == HIP ? "hip" : "opencl";
    }

    /** Returns the variables with which a new process finds this runtime, and no other of its type. */
    public Map<String, String> environment() {
        Map<String, String> variables = new HashMap<>(
                switch (this) {
                    case POCL -> pocl(Prerequisites.pocl(), "pthread pthread");
                    case POCL_7 -> inConda("pocl7", "pocl-cpu=7.1", "pocl.icd");
                    case INTEL -> inConda("intel-opencl", "intel-opencl-rt=2026.2", "intel-ocl-cpu.icd");
                    case HIP -> HsaStandIn.environment(Prerequisites.condaEnvironment("rocm", "hip-runtime-amd=6.3.3"));
                });
        variables.put(VARIABLE, name());
        return variables;
    }

    private Map<String, String> pocl(Path icd, String devices) {
        // Outside the build's folders, because filling it takes minutes.
        Path cache = Prerequisites.ciTools().resolve("kernel-cache").resolve(name());
        return Map.of("OCL_ICD_VENDORS", icd.toString(), "POCL_DEVICES", devices, "POCL_CACHE_DIR", cache.toString());
    }

    private Map<String, String> inConda(String name, String condaPackage, String icd) {
        Path prefix = Prerequisites.condaEnvironment(name, condaPackage);
        Map<String, String> variables =
                new HashMap<>(pocl(prefix.resolve("etc/OpenCL/vendors").resolve(icd), "cpu cpu"));
        // A JVM may have loaded the system's C++ library already, which is too old for these.
        variables.put("LD_PRELOAD", prefix.resolve("lib/libstdc++.so.6").toString());
        return variables;
    }

    /** Runs test classes in another JVM on this runtime. Fails unless some tests pass and none fails. */
    public void runTests(Class<?>... testClasses) {
        runTests(Map.of(), testClasses);
    }

    /** As {@link #runTests(Class[])}, with further variables. */
    public void runTests(Map<String, String> variables, Class<?>... testClasses) {
        List<String> names = new ArrayList<>();
        for (Class<?> testClass : testClasses) {
            names.add(testClass.getName());
        }
        System.out.print(this + ": " + runMain(variables, TestsMain.class, names.toArray(String[]::new)));
    }

    /** Runs a program in another JVM on this runtime, and returns all that it printed. Fails unless it exits with 0. */
    public String runMain(Map<String, String> variables, Class<?> main, String... arguments) {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-ea",
                "--enable-native-access=ALL-UNNAMED",
                "-Daccelport.root=" + Toolchain.root(),
                "-cp",
                System.getProperty("java.class.path"),
                main.getName()));
        command.addAll(List.of(arguments));
        ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
        builder.environment().putAll(environment());
        builder.environment().putAll(variables);
        try {
            Path folder = Toolchain.newFolder("runs");
            command.add(1, "-XX:ErrorFile=" + folder.resolve("crash.log"));
            Path log = folder.resolve("output.log");
            int status = waitFor(builder.redirectOutput(log.toFile()).start());
            String output = new String(Files.readAllBytes(log), UTF_8);
            if (status != 0) {
                throw new AssertionError(
                        main.getSimpleName() + " ended with " + status + " on " + this + ":\n" + output);
            }
            Toolchain.delete(folder);
            return output;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** JUnit's timeout interrupts a test whose process hangs. */
    private static int waitFor(Process process) {
        try {
            return process.waitFor();
        } catch (InterruptedException e) {
            process.descendants().forEach(ProcessHandle::destroyForcibly);
            process.destroyForcibly();
            Thread.currentThread().interrupt();
            return -1;
        }
    }
}
