package io.accelport.plugin.bang;

import io.accelport.plugin.support.DriverLibrary;
import io.accelport.plugin.support.LibrarySearch;
import io.accelport.plugin.support.Scratch;
import io.accelport.plugin.support.backend.CallChecks;
import io.accelport.plugin.support.backend.DriverSession;
import io.accelport.plugin.support.backend.LazyLibrary;
import io.accelport.spi.BackendUnavailableException;
import java.lang.invoke.MethodHandles;
import java.util.Optional;

/**
 * The two libraries of Cambricon's toolkit that every backend needs: the runtime, CNRT, and beneath it the driver,
 * CNDrv, which alone has contexts, modules and virtual memory.
 */
record Neuware(
        String version,
        CnrtApi runtime,
        CallChecks runtimeChecks,
        CndrvApi driver,
        CallChecks driverChecks,
        Optional<CndrvMappingApi> mapping) {

    private static final String DRIVER_OPTION = "driver_library";

    /** The versioned names differ from release to release, and the plain one is always there. */
    static LibrarySearch search(String name, String file) {
        return LibrarySearch.of(BangProvider.TYPE, "Cambricon's " + name)
                .linux(file)
                .home("NEUWARE_HOME", "lib64")
                .folders("/usr/local/neuware/lib64");
    }

    static Neuware bind(DriverSession session) {
        DriverLibrary cnrt = session.library();
        // Checked before the symbols are, since release 4 has other names for most of them.
        if (cnrt.has("cnrtCreateQueue") && !cnrt.has("cnrtQueueCreate")) {
            throw tooOld(cnrt, "CNRT 4 or earlier");
        }
        CnrtApi runtime = cnrt.bind(MethodHandles.lookup(), CnrtApi.class);
        String version = version(cnrt, runtime);
        // Where CNRT is linked to CNDrv, that copy is the one that it talks to.
        boolean linked = cnrt.has("cnInit")
                && session.context().option(DRIVER_OPTION).orElse("").isBlank();
        DriverLibrary cndrv = linked
                ? cnrt
                : new LazyLibrary<>(session, DRIVER_OPTION, () -> search("CNDrv", "libcndrv.so"), found -> found).get();
        CndrvApi driver = cndrv.bind(MethodHandles.lookup(), CndrvApi.class);
        return new Neuware(
                version,
                runtime,
                new CallChecks(BangErrors.ofRuntime(runtime), CnrtApi.class),
                driver,
                new CallChecks(BangErrors.ofDriver(driver), CndrvApi.class),
                DriverSession.bindIfComplete(cndrv, MethodHandles.lookup(), CndrvMappingApi.class));
    }

    private static String version(DriverLibrary cnrt, CnrtApi runtime) {
        try (Scratch scratch = Scratch.open()) {
            long major = scratch.word();
            long minor = scratch.word();
            long patch = scratch.word();
            if (runtime.cnrtGetLibVersion(major, minor, patch) != 0) {
                return "CNRT";
            }
            String version =
                    "CNRT " + scratch.getInt(major) + "." + scratch.getInt(minor) + "." + scratch.getInt(patch);
            if (scratch.getInt(major) < 5) {
                throw tooOld(cnrt, version);
            }
            return version;
        }
    }

    private static BackendUnavailableException tooOld(DriverLibrary cnrt, String version) {
        return new BackendUnavailableException(
                cnrt.location() + " is " + version + ", which is too old. Install a CNToolkit with CNRT 5 or later.");
    }
}
