package io.accelport.plugin.npu;

import io.accelport.spi.BackendContext;
import io.accelport.spi.ConfigParserHook;
import io.accelport.spi.SettingKey;
import java.util.List;

/** The keys and the variable of torch_npu's allocator. */
final class NpuSettings implements ConfigParserHook {
    private static final String PAGE_SIZE = "page_size";
    private static final String GIGANTIC = "1g";
    private static final String REGISTER_PINNED = "pinned_mem_register";

    @Override
    public List<SettingKey> keys() {
        return List.of(
                SettingKey.choice(PAGE_SIZE, "", GIGANTIC),
                SettingKey.flag(REGISTER_PINNED, false),
                SettingKey.wholeNumber("base_addr_aligned_kb", 16, 0, 16).withoutEffect(),
                SettingKey.wholeNumber("segment_size_mb", 20, 20, 512).withoutEffect(),
                SettingKey.wholeNumber("pinned_reserve_segment_size_mb", 0, 0, Long.MAX_VALUE >> 20)
                        .withoutEffect(),
                SettingKey.flag("pin_memory_expandable_segments", false).withoutEffect(),
                SettingKey.flag("multi_stream_lazy_reclaim", false).withoutEffect(),
                SettingKey.flag("release_lock_on_npumalloc", false).withoutEffect(),
                SettingKey.flag("throw_on_npumalloc_oom", false).withoutEffect());
    }

    @Override
    public List<String> environmentVariables() {
        return List.of("PYTORCH_NPU_ALLOC_CONF");
    }

    static boolean wantsGiganticPages(BackendContext context) {
        return context.setting(PAGE_SIZE).filter(GIGANTIC::equals).isPresent();
    }

    static boolean registersPinnedMemory(BackendContext context) {
        return context.setting(REGISTER_PINNED).filter("True"::equals).isPresent();
    }
}
