package io.accelport.registry.internal.table;

import io.accelport.registry.Departure;
import io.accelport.spi.internal.CoreThreads;
import io.accelport.spi.internal.Uninterruptibly;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** One period in which a withdrawn candidate serves on. A change of its terms starts another. */
final class Grace {
    private static final long QUIET_NANOS = TimeUnit.SECONDS.toNanos(1);

    final Candidate candidate;
    final Withdrawal terms;

    /** A successor that was refused. It shows that an update is meant, and stops the clock until it is removed. */
    final @Nullable Candidate refused;

    private final long deadline;
    private final CountDownLatch over = new CountDownLatch(1);

    Grace(Candidate candidate, Withdrawal terms, @Nullable Candidate refused, Duration timeout) {
        this.candidate = candidate;
        this.terms = terms;
        this.refused = refused;
        deadline = System.nanoTime() + timeout.toNanos();
    }

    boolean isTimed() {
        return refused == null && terms.patience() != Withdrawal.Patience.UNLIMITED;
    }

    /** An update that goes well is over before the warning. */
    void start(Consumer<Grace> onExpiry) {
        CoreThreads.start("accelport-handover-timeout", () -> {
            long quiet = isTimed() ? Math.min(QUIET_NANOS, deadline - System.nanoTime()) : QUIET_NANOS;
            if (Uninterruptibly.await(over, quiet)) {
                return;
            }
            LoggerFactory.getLogger(Grace.class).warn("{}", departure());
            if (isTimed() && !Uninterruptibly.await(over, deadline - System.nanoTime())) {
                onExpiry.accept(this);
            }
        });
    }

    void end() {
        over.countDown();
    }

    String describe() {
        return terms.why()
                + (isTimed()
                        ? " It serves on for a successor to adopt its handles; then a standby takes over, or it drains."
                        : " It serves on until a successor passes its self-test.");
    }

    Departure departure() {
        return new DepartureStatus(
                candidate.info(),
                candidate.status().source(),
                Departure.Phase.WAITING,
                isTimed() ? Optional.of(DepartureStatus.until(deadline)) : Optional.empty(),
                describe());
    }
}
