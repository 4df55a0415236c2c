package io.accelport.registry.internal.table;

import io.accelport.registry.BackendState;
import io.accelport.registry.BackendStatus;
import io.accelport.spi.BackendInfo;
import java.util.Locale;
import java.util.Optional;

record Status(String name, Optional<BackendInfo> info, String source, BackendState state, String reason)
        implements BackendStatus {
    @Override
    public String toString() {
        String who = info.isPresent() ? info.get().toString() : name;
        return who + " from " + source + " is " + state.name().toLowerCase(Locale.ROOT) + ": " + reason;
    }
}
