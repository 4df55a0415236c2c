package io.accelport.runtime;

import io.accelport.allocator.cache.CacheSettings;
import io.accelport.spi.ConfigParserHook;
import io.accelport.spi.DeviceType;
import java.util.Optional;

/** Where the allocators and the plugins get their settings: the defaults. */
final class SettingsSource {
    CacheSettings cacheSettings(DeviceType type) {
        return CacheSettings.DEFAULTS;
    }

    Optional<String> vendorValue(DeviceType type, String key) {
        return Optional.empty();
    }

    /** Takes a provider's hook, or throws to refuse the provider. Returns what to run when the provider leaves. */
    Runnable admit(DeviceType type, ConfigParserHook hook) {
        return () -> {};
    }
}
