package io.accelport.plugin.cuda;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.accelport.plugin.support.DriverLibrary;
import io.accelport.plugin.support.LibrarySearch;
import io.accelport.plugin.support.Scratch;
import io.accelport.plugin.support.backend.CallChecks;
import io.accelport.plugin.support.backend.PluginFiles;
import io.accelport.plugin.support.gpu.CompilerLibrary;
import io.accelport.spi.BackendContext;
import io.accelport.spi.BadArgumentException;
import java.io.File;
import java.lang.invoke.MethodHandles;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * NVIDIA's compiler. It writes a cubin for {@code sm_90} and PTX for {@code compute_90}. A device gets a cubin where
 * possible, because a driver refuses the PTX of a newer minor release than its own.
 */
final class Nvrtc extends CompilerLibrary {
    private static final Pattern ARCHITECTURE = Pattern.compile("(?:sm|compute)_(\\d{2,3})[a-z]?");

    private final NvrtcApi api;
    private final String version;
    private final NavigableSet<Integer> architectures = new TreeSet<>();

    private Nvrtc(BackendContext context, DriverLibrary library, NvrtcApi api) {
        super("NVRTC", context, library, api, Map.of("accelport_assert.h", assertHeader()));
        this.api = api;
        int count = CallChecks.intIfKnown(api::nvrtcGetNumSupportedArchs).orElse(0);
        try (Scratch scratch = Scratch.open()) {
            long major = scratch.word();
            long minor = scratch.word();
            long all = scratch.allocate(count * Integer.BYTES);
            api.nvrtcVersion(major, minor);
            api.nvrtcGetSupportedArchs(all);
            version = scratch.getInt(major) + "." + scratch.getInt(minor);
            for (long i = 0; i < count; i++) {
                architectures.add(scratch.getInt(all + i * Integer.BYTES));
            }
        }
    }

    static Nvrtc of(BackendContext context, DriverLibrary library) {
        Nvrtc nvrtc = new Nvrtc(context, library, library.bind(MethodHandles.lookup(), NvrtcApi.class));
        // NVRTC asks the loader for this file by name, and some releases do not tell it to look in their own folder.
        File builtins = new File(new File(library.location()).getParent(), "libnvrtc-builtins.so." + nvrtc.version);
        if (builtins.isFile()) {
            LibrarySearch.of(CudaProvider.TYPE, "NVRTC's built-in functions")
                    .keepLoaded()
                    .open(name -> name.equals("library") ? Optional.of(builtins.getPath()) : context.option(name))
                    .close();
        }
        return nvrtc;
    }

    private static String assertHeader() {
        return new String(PluginFiles.bytes(Nvrtc.class.getResourceAsStream(ASSERT_HEADER), ASSERT_HEADER), UTF_8);
    }

    /** A chip that is newer than the compiler gets PTX, which the driver finishes. */
    @Override
    protected String targetFor(String architecture) {
        int number = number(architecture);
        Integer best = architectures.floor(number);
        return best == null || best == number ? architecture : "compute_" + best;
    }

    @Override
    protected List<String> options(String architecture, boolean portable) {
        if (!architectures.contains(number(architecture))) {
            throw new BadArgumentException("NVRTC " + version + " cannot compile for '" + architecture + "'. It knows "
                    + String.join(
                            ", ",
                            architectures.stream().map(known -> "sm_" + known).toList()) + ".");
        }
        String target = "--gpu-architecture=" + architecture;
        return portable
                ? List.of(target, "--std=c++17", "--device-as-default-execution-space", "--disable-warnings")
                : List.of(target);
    }

    private static int number(String architecture) {
        Matcher name = ARCHITECTURE.matcher(architecture);
        return name.matches() ? Integer.parseInt(name.group(1)) : 0;
    }

    @Override
    protected byte[] binary(long program, String architecture) {
        if (architecture.startsWith("sm_")) {
            return output(out -> api.nvrtcGetCUBINSize(program, out), out -> api.nvrtcGetCUBIN(program, out));
        }
        byte[] terminated = output(out -> api.nvrtcGetPTXSize(program, out), out -> api.nvrtcGetPTX(program, out));
        return Arrays.copyOf(terminated, Math.max(0, terminated.length - 1));
    }
}
