package io.accelport.plugin.hip;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.accelport.plugin.support.DriverLibrary;
import io.accelport.plugin.support.Scratch;
import io.accelport.plugin.support.Symbol;
import io.accelport.plugin.support.backend.PluginFiles;
import io.accelport.plugin.support.gpu.CompilerLibrary;
import io.accelport.spi.BackendContext;
import io.accelport.spi.BadArgumentException;
import java.lang.invoke.MethodHandles;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** AMD's compiler, which writes a code object. */
final class Hiprtc extends CompilerLibrary {
    private final BackendContext context;
    private final DriverLibrary library;
    private final HiprtcApi api;
    private final Set<String> knownArchitectures = ConcurrentHashMap.newKeySet();

    /** The library that hiprtc compiles with. */
    interface ComgrApi {
        @Symbol("amd_comgr_get_isa_metadata")
        int describe(long targetName, long metadataOut);

        @Symbol("amd_comgr_destroy_metadata")
        int destroy(long metadata);
    }

    private Hiprtc(BackendContext context, DriverLibrary library, HiprtcApi api) {
        // hiprtc has the contents of the runtime's header built in, but source for hipcc still includes it.
        super("hiprtc", context, library, api, Map.of("accelport_assert.h", assertHeader(), "hip/hip_runtime.h", "\n"));
        this.context = context;
        this.library = library;
        this.api = api;
    }

    static Hiprtc of(BackendContext context, DriverLibrary library) {
        return new Hiprtc(context, library, library.bind(MethodHandles.lookup(), HiprtcApi.class));
    }

    private static String assertHeader() {
        return new String(PluginFiles.bytes(Hiprtc.class.getResourceAsStream(ASSERT_HEADER), ASSERT_HEADER), UTF_8);
    }

    @Override
    protected List<String> options(String architecture, boolean portable) {
        if (!knownArchitectures.contains(architecture)) {
            requireKnown(architecture);
            knownArchitectures.add(architecture);
        }
        String target = "--gpu-architecture=" + architecture;
        return portable ? List.of(target, "-O3", "-std=c++17", "-w", "-Wno-c++11-narrowing") : List.of(target, "-O3");
    }

    /** hiprtc 6.3 crashes the process over an architecture, or a feature of one, that it does not know. */
    private void requireKnown(String architecture) {
        try (DriverLibrary file = Rocm.comgr().beside(library).keepLoaded().open(context);
                Scratch scratch = Scratch.open()) {
            ComgrApi comgr = file.bind(MethodHandles.lookup(), ComgrApi.class);
            long metadata = scratch.word();
            if (!architecture.matches("gfx[\\w-]+(:[a-z]+[-+])*")
                    || comgr.describe(scratch.string("amdgcn-amd-amdhsa--" + architecture), metadata) != 0) {
                throw new BadArgumentException(library.location() + " cannot compile for '" + architecture
                        + "'. Name an architecture that its release knows, such as gfx942 or gfx90a:xnack-.");
            }
            comgr.destroy(scratch.getLong(metadata));
        }
    }

    @Override
    protected byte[] binary(long program, String architecture) {
        return output(out -> api.hiprtcGetCodeSize(program, out), out -> api.hiprtcGetCode(program, out));
    }
}
