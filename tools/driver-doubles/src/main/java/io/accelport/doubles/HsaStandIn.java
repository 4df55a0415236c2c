package io.accelport.doubles;

import com.sun.jna.Function;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * The CPU stand-in for the HSA layer, which lets AMD's real HIP runtime work without a GPU. Its source is in {@code
 * src/main/c/hsa}. The public methods serve a JVM that was started on {@link RealRuntime#HIP}.
 */
public final class HsaStandIn {
    /** A kernel of this name makes its queue fail, as a trap instruction does. */
    public static final String TRAP_KERNEL = "stand_in_trap";

    private static final String LIBRARY = "libhsa-runtime64.so.1";

    private HsaStandIn() {}

    /** Counts the launches that reached a queue and did nothing, because the stand-in cannot run GPU code. */
    public static long kernelsNotRun() {
        return Function.getFunction(LIBRARY, "stand_in_kernels_not_run").invokeLong(new Object[0]);
    }

    /** Makes the next mapping of a page fail beneath the runtime. */
    public static void failNextMap() {
        Function.getFunction(LIBRARY, "stand_in_fail_next_map").invokeVoid(new Object[0]);
    }

    /** Holds up each thread that frees memory, at the moment when another thread can be given the same address. */
    public static void lagAfterFree(int microseconds) {
        Function.getFunction(LIBRARY, "stand_in_lag_after_free").invokeVoid(new Object[] {microseconds});
    }

    /** Keeps kernels from starting, or lets them start again. The runtime's fills are kernels too. */
    public static void holdKernels(boolean held) {
        Function.getFunction(LIBRARY, "stand_in_hold_kernels").invokeVoid(new Object[] {held ? 1 : 0});
    }

    /** A preloaded library answers to its name, so the runtime never loads the real one that lies beside it. */
    static Map<String, String> environment(Path rocm) {
        String inherited = Objects.requireNonNullElse(System.getenv("LD_LIBRARY_PATH"), "");
        return Map.of(
                "LD_LIBRARY_PATH", build(rocm) + (inherited.isEmpty() ? "" : File.pathSeparator + inherited),
                "LD_PRELOAD", rocm.resolve("lib/libstdc++.so.6") + File.pathSeparator + LIBRARY,
                "ACCELPORT_HIP_LIBRARY", rocm.resolve("lib/libamdhip64.so.6").toString());
    }

    /** Returns the folder of the library. */
    private static synchronized Path build(Path rocm) {
        try {
            List<String> objects = Toolchain.objects(
                    "hsa", List.of("-isystem", rocm.resolve("include").toString()));
            Path folder = Objects.requireNonNull(Path.of(objects.get(0)).getParent());
            if (!Files.exists(folder.resolve(LIBRARY))) {
                Path fresh = Toolchain.newFolder("objects");
                List<String> arguments = new ArrayList<>(objects);
                arguments.addAll(List.of("-shared", "-pthread", "-o", LIBRARY, "-Wl,-z,defs,-soname," + LIBRARY));
                arguments.add("-Wl,--version-script," + Toolchain.sources().resolve("hsa/exports.map"));
                Toolchain.compile(fresh, arguments);
                Files.move(fresh.resolve(LIBRARY), folder.resolve(LIBRARY), StandardCopyOption.ATOMIC_MOVE);
                Toolchain.delete(fresh);
            }
            return folder;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
