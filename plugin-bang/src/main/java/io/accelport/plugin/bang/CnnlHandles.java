package io.accelport.plugin.bang;

import io.accelport.plugin.support.DriverErrors;
import io.accelport.plugin.support.DriverErrors.Kind;
import io.accelport.plugin.support.backend.CallChecks;
import io.accelport.plugin.support.backend.DriverSession;
import io.accelport.plugin.support.backend.LazyLibrary;
import io.accelport.spi.BadArgumentException;
import io.accelport.spi.kernel.LibraryHandles;
import java.lang.invoke.MethodHandles;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Handles of CNNL, Cambricon's library of operators, which is loaded for the first one. */
final class CnnlHandles implements LibraryHandles {
    private static final String NAME = "cnnl";

    private final LazyLibrary<CnnlApi> cnnl;
    private final CallChecks checks;

    interface CnnlApi {
        int cnnlCreate(long handleOut);

        int cnnlSetQueue(long handle, long queue);

        int cnnlDestroy(long handle);

        @Nullable
        String cnnlGetErrorString(int status);
    }

    CnnlHandles(DriverSession session) {
        cnnl = new LazyLibrary<>(
                session,
                "cnnl_library",
                () -> Neuware.search("CNNL", "libcnnl.so"),
                found -> found.bind(MethodHandles.lookup(), CnnlApi.class));
        DriverErrors errors = DriverErrors.builder(BangProvider.TYPE)
                .codes(Kind.OUT_OF_MEMORY, 2)
                .codes(Kind.BAD_ARGUMENT, 3)
                .codes(Kind.UNSUPPORTED, 5, 7)
                .text(status -> cnnl.get().cnnlGetErrorString(status))
                .build();
        checks = new CallChecks(errors, CnnlApi.class);
    }

    @Override
    public Set<String> libraries() {
        return Set.of(NAME);
    }

    @Override
    public long createHandle(int device, long stream, String library) {
        CnnlApi api = api(library);
        long handle = checks.longFrom(device, "cnnlCreate", api::cnnlCreate);
        int status = api.cnnlSetQueue(handle, stream);
        if (status != 0) {
            int unused = api.cnnlDestroy(handle);
        }
        checks.check(status, device, "cnnlSetQueue");
        return handle;
    }

    @Override
    public void destroyHandle(int device, String library, long handle) {
        checks.check(api(library).cnnlDestroy(handle), device, "cnnlDestroy");
    }

    private CnnlApi api(String library) {
        if (!library.equals(NAME)) {
            throw new BadArgumentException("This backend has handles for " + NAME + ", not for '" + library + "'.");
        }
        return cnnl.get();
    }
}
