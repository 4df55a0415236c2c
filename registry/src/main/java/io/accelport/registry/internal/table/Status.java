package io.accelport.registry.internal.table;

import io.accelport.registry.BackendState;
import io.accelport.registry.BackendStatus;
import io.accelport.spi.BackendInfo;
import io.accelport.spi.internal.Printable;
import java.util.Locale;
import java.util.Optional;

/** The id is that of the candidate, by which a user can name it. */
record Status(long id, String name, Optional<BackendInfo> info, String source, BackendState state, String reason)
        implements BackendStatus {
    Status {
        name = Printable.line(name);
        source = Printable.line(source);
        reason = Printable.line(reason);
    }

    @Override
    public String toString() {
        String who = info.isPresent() ? info.get().toString() : name;
        return who + " from " + source + " is " + state.name().toLowerCase(Locale.ROOT) + ": " + reason;
    }
}
