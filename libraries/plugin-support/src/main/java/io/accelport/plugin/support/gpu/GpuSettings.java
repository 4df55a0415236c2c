package io.accelport.plugin.support.gpu;

import io.accelport.spi.BackendContext;
import io.accelport.spi.BadArgumentException;
import io.accelport.spi.ConfigParserHook;
import io.accelport.spi.SettingKey;
import java.util.ArrayList;
import java.util.List;

/** The keys of PyTorch's CUDA allocator, some of which are spelled with the platform's name. Immutable. */
public final class GpuSettings implements ConfigParserHook {
    private static final String REGISTER_THREADS = "pinned_num_register_threads";
    private static final int MOST_REGISTER_THREADS = 128;
    private static final long MOST_MEBIBYTES = Long.MAX_VALUE >> 20;

    private final List<String> spellings;
    private final List<String> variables;

    /**
     * Describes a platform's settings.
     *
     * @param spellings the names that it takes inside a key, such as {@code hip}, best first
     * @param variables its older environment variables, best first
     */
    public GpuSettings(List<String> spellings, List<String> variables) {
        this.spellings = List.copyOf(spellings);
        this.variables = List.copyOf(variables);
    }

    @Override
    public List<SettingKey> keys() {
        List<SettingKey> keys = new ArrayList<>();
        for (String spelling : spellings) {
            keys.add(SettingKey.flag(registerKey(spelling), false));
            keys.add(ignoredFlag("release_lock_on_" + spelling + "malloc"));
        }
        keys.add(SettingKey.wholeNumber(REGISTER_THREADS, 1, 1, MOST_REGISTER_THREADS));
        keys.add(SettingKey.wholeNumber("pinned_reserve_segment_size_mb", 0, 1, MOST_MEBIBYTES)
                .withoutEffect());
        keys.add(ignoredFlag("pinned_free_catch_all"));
        keys.add(ignoredFlag("graph_capture_record_stream_reuse"));
        keys.add(ignoredFlag("throw_on_cudamalloc_oom"));
        return List.copyOf(keys);
    }

    private static SettingKey ignoredFlag(String name) {
        return SettingKey.flag(name, false).withoutEffect();
    }

    private static String registerKey(String spelling) {
        return "pinned_use_" + spelling + "_host_register";
    }

    @Override
    public String parse(String key, String value) {
        if (key.equals(REGISTER_THREADS) && Long.bitCount(Long.parseLong(value)) != 1) {
            throw new BadArgumentException(REGISTER_THREADS + " must be a power of two, and " + value + " is not.");
        }
        return value;
    }

    @Override
    public List<String> environmentVariables() {
        return variables;
    }

    /** Tells whether pinned memory is now made by registering ordinary memory. */
    boolean registersHostMemory(BackendContext context) {
        return spellings.stream()
                .flatMap(spelling -> context.setting(registerKey(spelling)).stream())
                .findFirst()
                .filter("True"::equals)
                .isPresent();
    }

    static int registerThreads(BackendContext context) {
        return context.setting(REGISTER_THREADS).map(Integer::parseInt).orElse(1);
    }
}
