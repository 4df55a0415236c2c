package io.accelport.runtime;

import io.accelport.runtime.internal.driver.BackendTenant;
import io.accelport.runtime.internal.driver.Callbacks;
import io.accelport.runtime.internal.driver.DeviceContext;
import io.accelport.runtime.internal.driver.Holds;
import io.accelport.runtime.internal.driver.Lane;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;

/** Something that belongs to a lender, whose release action runs exactly once: when we are done, or the backend closes. */
final class Loan implements Lender {
    private final Callbacks callbacks;
    private final Runnable release;
    private final AtomicBoolean returned = new AtomicBoolean();
    private final Holds.Hold hold;

    Loan(DeviceContext context, String kind, long bytes, Runnable release) {
        this.callbacks = context.tenant().services().callbacks();
        this.release = Objects.requireNonNull(release, "release");
        context.driver().checkUsable();
        this.hold = context.tenant().holds().add(kind, context.driver().id(), bytes, this::giveBack);
    }

    /** Ends the loan once the work queued on each lane so far has finished. */
    @Override
    public void endAfter(List<Lane> lanes) {
        AtomicInteger unfinished = new AtomicInteger(lanes.size() + 1);
        Runnable oneFinished = () -> {
            if (unfinished.decrementAndGet() == 0) {
                giveBack();
            }
        };
        lanes.forEach(lane -> lane.afterWork(oneFinished, true));
        oneFinished.run();
        hold.end();
    }

    /** Ends the loan of a stream that was waited for, unless its backend was gone and the work may still be running. */
    void endWithStream(BackendTenant tenant) {
        if (!tenant.lineage().hasEnded()) {
            endAfter(List.of());
        }
    }

    private void giveBack() {
        if (returned.compareAndSet(false, true)) {
            callbacks.runInOrder(release);
        }
    }
}
