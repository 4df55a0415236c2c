package io.accelport.runtime;

import io.accelport.runtime.internal.driver.BackendResources;
import io.accelport.runtime.internal.driver.Callbacks;
import io.accelport.runtime.internal.driver.DeviceContext;
import io.accelport.runtime.internal.driver.DriverStream;
import io.accelport.runtime.internal.driver.OpenHandles;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;

/** Something that belongs to an owner, whose release action runs exactly once: when we are done, or the backend closes. */
final class BorrowedResource implements MemoryOwner {
    private final Callbacks callbacks;
    private final Runnable release;
    private final AtomicBoolean returned = new AtomicBoolean();
    private final OpenHandles.Entry handleEntry;

    BorrowedResource(DeviceContext context, String kind, long bytes, Runnable release) {
        this.callbacks = context.backendResources().services().callbacks();
        this.release = Objects.requireNonNull(release, "release");
        context.driver().checkUsable();
        this.handleEntry = context.backendResources()
                .openHandles()
                .add(kind, context.driver().id(), bytes, this::giveBack);
    }

    /** Ends the borrowed resource once the work queued on each driver stream so far has finished. */
    @Override
    public void endAfter(List<DriverStream> driverStreams) {
        AtomicInteger unfinished = new AtomicInteger(driverStreams.size() + 1);
        Runnable oneFinished = () -> {
            if (unfinished.decrementAndGet() == 0) {
                giveBack();
            }
        };
        driverStreams.forEach(driverStream -> driverStream.afterWork(oneFinished, true));
        oneFinished.run();
        handleEntry.end();
    }

    /** Ends the borrowed resource of a stream that was waited for, unless its backend was gone and the work may still be running. */
    void endWithStream(BackendResources backendResources) {
        if (!backendResources.gate().hasEnded()) {
            endAfter(List.of());
        }
    }

    private void giveBack() {
        if (returned.compareAndSet(false, true)) {
            callbacks.runRelease(release);
        }
    }
}
