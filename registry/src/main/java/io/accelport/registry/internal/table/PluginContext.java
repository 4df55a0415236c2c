package io.accelport.registry.internal.table;

import io.accelport.spi.BackendContext;
import io.accelport.spi.DeviceType;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The context of one generation, which also notes whose state the plugin took. */
final class PluginContext implements BackendContext {
    private final RegistryOwner<?> owner;
    private final DeviceType type;
    private volatile List<Estate> offered;
    private volatile @Nullable Estate taken;

    PluginContext(RegistryOwner<?> owner, DeviceType type, List<Estate> offered) {
        this.owner = owner;
        this.type = type;
        this.offered = offered;
    }

    @Override
    public Optional<String> option(String name) {
        return owner.option(type, name);
    }

    @Override
    public Optional<String> setting(String key) {
        return owner.setting(type, key);
    }

    @Override
    public Optional<Map<String, Object>> predecessorState(String domain) {
        for (Estate estate : offered) {
            if (estate.domain().equals(domain)) {
                taken = estate;
                return Optional.of(estate.state());
            }
        }
        return Optional.empty();
    }

    /** Ends the offer, and returns what was taken. */
    @Nullable
    Estate withdrawOffer() {
        Estate result = taken;
        offered = List.of();
        taken = null;
        return result;
    }
}
