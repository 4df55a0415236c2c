package io.accelport.registry.internal.table;

import io.accelport.registry.BackendEvent;
import io.accelport.spi.BackendInfo;
import io.accelport.spi.BackendProvider;
import io.accelport.spi.internal.Printable;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

record Event(Kind kind, BackendInfo backend, Optional<BackendInfo> predecessor, String description, boolean alarming)
        implements BackendEvent {
    Event {
        description = Printable.line(description);
    }

    static Event arrived(Candidate backend) {
        return new Event(Kind.ARRIVED, backend.info(), Optional.empty(), backend + " is active.", false);
    }

    static Event handedOver(BackendInfo from, Candidate to) {
        return new Event(
                Kind.HANDED_OVER, to.info(), Optional.of(from), to + " took over the handles of " + from + ".", false);
    }

    static Event replaced(BackendInfo from, Candidate to) {
        return new Event(
                Kind.REPLACED, to.info(), Optional.of(from), to + " gets new work, and " + from + " drains.", false);
    }

    static Event refused(Candidate candidate) {
        BackendInfo info = candidate.hasInfo()
                ? candidate.info()
                : BackendInfo.builder(BackendProvider.SPI_VERSION, "unknown")
                        .name(candidate.status().name())
                        .build();
        return new Event(
                Kind.REFUSED,
                info,
                Optional.empty(),
                candidate + " was refused: " + candidate.status().reason(),
                true);
    }

    static Event draining(Candidate backend, String detail) {
        return new Event(Kind.DRAINING, backend.info(), Optional.empty(), backend + " drains. " + detail, false);
    }

    static Event departed(BackendInfo backend, String description, boolean handlesLost) {
        return new Event(Kind.DEPARTED, backend, Optional.empty(), description, handlesLost);
    }

    void publishTo(RegistryOwner<?> owner) {
        Logger log = LoggerFactory.getLogger(BackendEvent.class);
        if (alarming) {
            log.warn("{}", description);
        } else {
            log.info("{}", description);
        }
        owner.publish(this);
    }

    @Override
    public String toString() {
        return description;
    }
}
