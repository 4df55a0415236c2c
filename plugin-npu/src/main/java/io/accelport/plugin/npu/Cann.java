package io.accelport.plugin.npu;

import static io.accelport.plugin.support.DriverErrors.NO_DEVICE;

import io.accelport.plugin.support.DriverErrors;
import io.accelport.plugin.support.DriverLibrary;
import io.accelport.plugin.support.LibrarySearch;
import io.accelport.plugin.support.Scratch;
import io.accelport.plugin.support.backend.CallChecks;
import io.accelport.plugin.support.backend.DriverSession;
import io.accelport.spi.BackendUnavailableException;
import java.lang.invoke.MethodHandles;
import java.util.Optional;

/**
 * The initialised AscendCL library of Huawei's toolkit, CANN.
 *
 * @param queuesUnalignedCopies whether a queued copy on the device takes any address, as it does from CANN 9.1 on
 */
record Cann(DriverLibrary library, AclApi api, CallChecks checks, String version, boolean queuesUnalignedCopies) {
    static LibrarySearch search(String name, String... files) {
        return LibrarySearch.of(NpuProvider.TYPE, "Huawei's " + name)
                .linux(files)
                .home("ASCEND_HOME_PATH", "lib64")
                .folders("/usr/local/Ascend/cann/lib64", "/usr/local/Ascend/ascend-toolkit/latest/lib64")
                .remedy("Install the Ascend driver and CANN, and source its set_env.sh.");
    }

    /** Binds the library. The first backend in the process initialises it, and the last one finalises it. */
    static Cann start(DriverSession session) {
        DriverLibrary library = session.library();
        AclApi api = library.bind(MethodHandles.lookup(), AclApi.class);
        CallChecks checks = new CallChecks(AclErrors.of(api), AclApi.class);
        Object reference = session.shared(
                "initialisation",
                () -> library.retain(() -> session.signals().call(() -> initialize(library, api, checks))));
        session.onLastClose(() -> library.release(
                reference,
                () -> session.signals().call(() -> {
                    finish(library, api, checks);
                    return true;
                })));
        if (!library.has("aclrtGetVersion")) {
            return new Cann(library, api, checks, packageVersion(library, api), true);
        }
        try (Scratch scratch = Scratch.open()) {
            long major = scratch.word();
            long minor = scratch.word();
            long patch = scratch.word();
            int status = api.aclrtGetVersion(major, minor, patch);
            if (status != 0) {
                throw cannotStart(checks.errors(), status, "aclrtGetVersion");
            }
            String version = scratch.getInt(major) + "." + scratch.getInt(minor) + "." + scratch.getInt(patch);
            boolean fromCann91 = scratch.getInt(major) > 1 || scratch.getInt(minor) >= 17;
            return new Cann(library, api, checks, "AscendCL " + version, fromCann91);
        }
    }

    private static String packageVersion(DriverLibrary library, AclApi api) {
        try (Scratch scratch = Scratch.open()) {
            long text = scratch.allocate(AclApi.VERSION_TEXT_BYTES + 1);
            boolean known =
                    library.has("aclsysGetVersionStr") && api.aclsysGetVersionStr(scratch.string("runtime"), text) == 0;
            return known ? "CANN " + scratch.getString(text) : "AscendCL";
        }
    }

    /**
     * Tells whether there is something to undo. A release that counts references takes one even if other code came
     * first; in an older one, finalising is then left to that code.
     */
    private static boolean initialize(DriverLibrary library, AclApi api, CallChecks checks) {
        int status = api.aclInit(0);
        if (status != 0 && status != AclErrors.ALREADY_INITIALIZED) {
            throw cannotStart(checks.errors(), status, "aclInit");
        }
        return status == 0 || library.has("aclFinalizeReference");
    }

    private static void finish(DriverLibrary library, AclApi api, CallChecks checks) {
        // The counting call spares other code that began to use the library after we did.
        if (library.has("aclFinalizeReference")) {
            try (Scratch scratch = Scratch.open()) {
                int status = api.aclFinalizeReference(scratch.word());
                // Other code may have finalised it with the call that does not count.
                checks.check(status == AclErrors.ALREADY_FINALIZED ? 0 : status, NO_DEVICE, "aclFinalizeReference");
            }
        } else {
            checks.check(api.aclFinalize(), NO_DEVICE, "aclFinalize");
        }
    }

    static BackendUnavailableException cannotStart(DriverErrors errors, int status, String call) {
        return switch (status) {
            case AclErrors.STUB_LIBRARY ->
                errors.unavailable(
                        status,
                        call,
                        "This AscendCL is the stub library for linking.",
                        "Keep the stub and devlib folders out of LD_LIBRARY_PATH and ACCELPORT_NPU_LIBRARY.");
            case AclErrors.NO_DEVICE ->
                errors.unavailable(
                                status,
                                call,
                                "AscendCL has no device.",
                                "Check that npu-smi info lists an NPU, and that ASCEND_RT_VISIBLE_DEVICES names it in"
                                        + " ascending order, without spaces.")
                        .asAbsent();
            default ->
                errors.unavailable(
                        status,
                        call,
                        "AscendCL did not start.",
                        "Check that npu-smi info works for this user, and source CANN's set_env.sh.");
        };
    }

    /** Binds a capability's functions, if this release has them. */
    <T> Optional<T> bindIfComplete(Class<T> declarations) {
        return DriverSession.bindIfComplete(library, MethodHandles.lookup(), declarations);
    }

    /** Drops the message of a failure that was expected, so that it is not taken for that of the thread's next one. */
    void forgetFailure() {
        String unused = api.aclGetRecentErrMsg();
    }
}
