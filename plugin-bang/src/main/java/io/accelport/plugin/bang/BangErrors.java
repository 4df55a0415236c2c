package io.accelport.plugin.bang;

import io.accelport.plugin.support.DriverErrors;
import io.accelport.plugin.support.DriverErrors.Kind;
import io.accelport.plugin.support.Scratch;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The status codes, most of which CNRT and CNDrv share. */
final class BangErrors {
    static final int NOT_READY = 1;
    static final int NO_DEVICE = 100004;
    static final int DRIVER_MISMATCH = 100009;
    static final int MIXED_GENERATIONS = 100013;
    static final int LAUNCH_TIMED_OUT = 100122;
    static final int BUSY = 632014;
    static final int DRIVER_CALL_FAILED = 632015;

    private BangErrors() {}

    static DriverErrors ofRuntime(CnrtApi api) {
        return codes().text(status -> join(api.cnrtGetErrorName(status), api.cnrtGetErrorStr(status)))
                .build();
    }

    static DriverErrors ofDriver(CndrvApi api) {
        return codes().text(status -> {
                    try (Scratch scratch = Scratch.open()) {
                        long name = scratch.word();
                        long sentence = scratch.word();
                        if (api.cnGetErrorName(status, name) != 0 || api.cnGetErrorString(status, sentence) != 0) {
                            return null;
                        }
                        return join(
                                Scratch.stringAt(scratch.getLong(name)), Scratch.stringAt(scratch.getLong(sentence)));
                    }
                })
                .build();
    }

    private static DriverErrors.Builder codes() {
        return DriverErrors.builder(BangProvider.TYPE)
                .codes(Kind.OUT_OF_MEMORY, 100010, 100053, 100061, 100081, 100100, 100101, 100202)
                // After a kernel's fault its queue reports 100060 for good, and the context may not have survived.
                .codes(Kind.DEVICE_LOST, IntStream.rangeClosed(100121, 100138).toArray())
                .codes(Kind.DEVICE_LOST, 100003, 100016, 100060, 100200)
                .codes(Kind.UNAVAILABLE, NO_DEVICE, DRIVER_MISMATCH, MIXED_GENERATIONS)
                .codes(Kind.UNSUPPORTED, 100050, 632020)
                .codes(Kind.BAD_ARGUMENT, 100005, 100006, 100014, 100102, 100300, 100301, 101313, 101315, 632013)
                // A launch that asks for more than the chip has is refused before it runs.
                .codes(Kind.BAD_ARGUMENT, 100120);
    }

    private static @Nullable String join(@Nullable String name, @Nullable String sentence) {
        return name == null || sentence == null ? name : name + ": " + sentence;
    }
}
