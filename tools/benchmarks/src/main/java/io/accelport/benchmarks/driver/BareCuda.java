package io.accelport.benchmarks.driver;

import io.accelport.doubles.ModuleImage;
import io.accelport.plugin.support.LibrarySearch;
import io.accelport.plugin.support.Scratch;
import io.accelport.spi.BackendContext;
import java.lang.invoke.MethodHandles;
import java.util.Map;

/**
 * The fewest driver calls that a query or a launch takes from any thread: one to see that the context is current, and
 * the call itself. It binds the library as the plugin does, and lays out its arguments only once.
 */
final class BareCuda {
    private final Api api;
    private final Scratch scratch = Scratch.open();
    private final long out = scratch.word();
    private final long kernel;
    private final long parameters;

    interface Api {
        int cuCtxGetCurrent(long contextOut);

        int cuEventQuery(long event);

        int cuModuleLoadData(long moduleOut, long image);

        int cuModuleGetFunction(long kernelOut, long module, long name);

        int cuLaunchKernel(
                long kernel,
                int gridX,
                int gridY,
                int gridZ,
                int blockX,
                int blockY,
                int blockZ,
                int sharedBytes,
                long stream,
                long parameters,
                long extra);
    }

    /** Loads the fake driver's recording kernel, for these 64-bit arguments. A context must be current. */
    BareCuda(String library, byte[] image, long... arguments) {
        api = LibrarySearch.of("cuda", "the fake CUDA driver")
                .open(BackendContext.of(Map.of("library", library)))
                .bind(MethodHandles.lookup(), Api.class);
        check(api.cuModuleLoadData(out, scratch.bytes(image)));
        check(api.cuModuleGetFunction(out, scratch.getLong(out), scratch.string(ModuleImage.RECORD)));
        kernel = scratch.getLong(out);
        parameters = scratch.allocate(arguments.length * Long.BYTES);
        for (int i = 0; i < arguments.length; i++) {
            scratch.putLong(parameters + (long) i * Long.BYTES, scratch.word(arguments[i]));
        }
    }

    boolean isFinished(long event) {
        check(api.cuCtxGetCurrent(out));
        return api.cuEventQuery(event) == 0;
    }

    void launch(long stream) {
        check(api.cuCtxGetCurrent(out));
        check(api.cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, stream, parameters, 0));
    }

    private static void check(int status) {
        if (status != 0) {
            throw new IllegalStateException("The fake CUDA driver returned " + status + ".");
        }
    }
}
