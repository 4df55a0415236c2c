package io.accelport.plugin.bang;

import io.accelport.spi.ConfigParserHook;
import io.accelport.spi.SettingKey;
import java.util.List;

/** The keys and variables of torch_mlu's allocator. */
final class BangSettings implements ConfigParserHook {
    @Override
    public List<SettingKey> keys() {
        return List.of(
                SettingKey.flag("release_lock_on_cnrtmalloc", false).withoutEffect(),
                SettingKey.flag("use_linear_memory", false).withoutEffect());
    }

    @Override
    public List<String> environmentVariables() {
        return List.of("PYTORCH_MLU_ALLOC_CONF", "PYTORCH_CUDA_ALLOC_CONF");
    }
}
