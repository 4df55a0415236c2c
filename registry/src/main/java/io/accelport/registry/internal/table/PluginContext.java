package io.accelport.registry.internal.table;

import io.accelport.spi.BackendContext;
import io.accelport.spi.DeviceType;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The context of one generation, which also notes whose state the plugin took. */
final class PluginContext implements BackendContext {
    private final RegistryOwner<?> owner;
    private final DeviceType type;
    private final Function<String, Optional<String>> options;
    private volatile List<HandoverState> offered;
    private volatile @Nullable HandoverState taken;

    PluginContext(
            RegistryOwner<?> owner,
            DeviceType type,
            Function<String, Optional<String>> options,
            List<HandoverState> offered) {
        this.options = options;
        this.owner = owner;
        this.type = type;
        this.offered = offered;
    }

    @Override
    public Optional<String> option(String name) {
        return options.apply(name);
    }

    @Override
    public Optional<String> setting(String key) {
        return owner.setting(type, key);
    }

    @Override
    public Optional<Map<String, Object>> predecessorState(String domain) {
        for (HandoverState handoverState : offered) {
            if (handoverState.domain().equals(domain)) {
                taken = handoverState;
                return Optional.of(handoverState.state());
            }
        }
        return Optional.empty();
    }

    /** Ends the offer, and returns what was taken. */
    @Nullable
    HandoverState withdrawOffer() {
        HandoverState result = taken;
        offered = List.of();
        taken = null;
        return result;
    }
}
