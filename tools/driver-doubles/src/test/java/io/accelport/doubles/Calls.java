package io.accelport.doubles;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.jna.Library;
import com.sun.jna.NativeLibrary;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;

/** Calls a library's functions by name, with no plugin in between. */
final class Calls implements AutoCloseable {
    /** Marks the argument through which a function gives its result. */
    static final Object OUT = new Object();

    private static final int RTLD_NOW_AND_GLOBAL = 0x102;

    private final NativeLibrary library;

    /** Loads into the global scope, where two copies would be most likely to meet. */
    Calls(Path file) {
        library = NativeLibrary.getInstance(file.toString(), Map.of(Library.OPTION_OPEN_FLAGS, RTLD_NOW_AND_GLOBAL));
    }

    int status(String function, Object... arguments) {
        return library.getFunction(function).invokeInt(withOutput(arguments, new long[1]));
    }

    /** Expects success, and returns what was written to {@link #OUT}. */
    long ok(String function, Object... arguments) {
        long[] output = new long[1];
        int status = library.getFunction(function).invokeInt(withOutput(arguments, output));
        assertThat(status).as(function).isZero();
        return output[0];
    }

    String text(String function, Object... arguments) {
        return library.getFunction(function).invokeString(arguments, false);
    }

    private static Object[] withOutput(Object[] arguments, long[] output) {
        return Arrays.stream(arguments).map(it -> it == OUT ? output : it).toArray();
    }

    @Override
    public void close() {
        library.close();
    }
}
