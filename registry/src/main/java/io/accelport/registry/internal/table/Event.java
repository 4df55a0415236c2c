package io.accelport.registry.internal.table;

import io.accelport.registry.BackendEvent;
import io.accelport.spi.BackendInfo;
import java.util.Optional;

record Event(Kind kind, BackendInfo backend, Optional<BackendInfo> predecessor, String description)
        implements BackendEvent {
    static Event arrived(BackendInfo backend) {
        return new Event(Kind.ARRIVED, backend, Optional.empty(), backend + " is active.");
    }

    static Event handedOver(BackendInfo from, BackendInfo to) {
        return new Event(Kind.HANDED_OVER, to, Optional.of(from), to + " took over the handles of " + from + ".");
    }

    static Event replaced(BackendInfo from, BackendInfo to) {
        return new Event(Kind.REPLACED, to, Optional.of(from), to + " gets new work, and " + from + " drains.");
    }

    static Event refused(BackendInfo backend, String reason) {
        return new Event(Kind.REFUSED, backend, Optional.empty(), backend + " was refused: " + reason);
    }

    static Event departed(BackendInfo backend, String description) {
        return new Event(Kind.DEPARTED, backend, Optional.empty(), description);
    }

    @Override
    public String toString() {
        return description;
    }
}
