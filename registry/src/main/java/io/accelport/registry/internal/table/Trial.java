package io.accelport.registry.internal.table;

import io.accelport.registry.internal.discovery.Pacing;
import io.accelport.registry.internal.discovery.PluginFailures;
import io.accelport.spi.DriverException;
import io.accelport.spi.internal.CoreThreads;
import io.accelport.spi.internal.Uninterruptibly;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * One attempt to open and self-test a candidate. It runs on a thread of its own, so that whoever waits can give up on a
 * plugin that is stuck. That thread ends a backend which nobody takes, however late it opens.
 */
final class Trial {
    /** A free waits for the device's queued work. A backlog is no fault of the candidate, so this is all that it gets. */
    private static final long RELEASE_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final Candidate candidate;
    private final Supplier<OpenBackend> open;
    private final BiConsumer<OpenBackend, SelfTest> test;
    private final boolean keep;
    private final CountDownLatch decided = new CountDownLatch(1);
    private final CountDownLatch ended = new CountDownLatch(1);

    private @Nullable Thread thread;
    private @Nullable OpenBackend passed;
    private @Nullable Throwable failure;
    private boolean taken;

    /** If the backend is not to be kept, the trial ends it, and the caller may only read what it said of itself. */
    Trial(Candidate candidate, boolean keep, Supplier<OpenBackend> open, BiConsumer<OpenBackend, SelfTest> test) {
        this.candidate = candidate;
        this.keep = keep;
        this.open = open;
        this.test = test;
    }

    /**
     * Returns the backend, or null after a {@link #failure}.
     *
     * @param limit null to run on the calling thread, for as long as it takes
     */
    @Nullable
    OpenBackend run(@Nullable Duration limit) {
        candidate.retain();
        if (limit == null) {
            attempt();
        } else {
            Thread worker = CoreThreads.create("accelport-trial", () -> Pacing.run(this::attempt));
            worker.setContextClassLoader(Thread.currentThread().getContextClassLoader());
            synchronized (this) {
                thread = worker;
            }
            worker.start();
            if (!Uninterruptibly.await(decided, limit.toNanos())) {
                giveUp(new DriverException("It did not open and pass its self-test within "
                        + DepartureStatus.seconds(limit) + ". It was in " + placeOf(worker)
                        + ". If it is only slow, raise the open timeout and verify it again."));
            }
            Uninterruptibly.await(ended, RELEASE_NANOS);
        }
        synchronized (this) {
            taken = failure == null;
            return taken ? passed : null;
        }
    }

    synchronized boolean hasOwnThread() {
        return thread != null;
    }

    synchronized Throwable failure() {
        return Objects.requireNonNull(failure);
    }

    /** Ends the wait for a verdict, and tells whether there was none yet. Any thread may call. */
    boolean cancel(String why) {
        return giveUp(new Cancelled(why));
    }

    private synchronized boolean giveUp(RuntimeException why) {
        if (decided.getCount() == 0) {
            return false;
        }
        failure = why;
        if (thread != null) {
            thread.interrupt();
        }
        decided.countDown();
        ended.countDown();
        return true;
    }

    private synchronized boolean hasFailed() {
        return failure != null;
    }

    private synchronized void decide(@Nullable OpenBackend backend, @Nullable Throwable thrown) {
        if (failure == null && !taken) {
            passed = backend;
            failure = thrown;
        } else if (taken && thrown != null) {
            LoggerFactory.getLogger(Trial.class)
                    .warn(
                            "{} failed to free its self-test's memory: {}",
                            candidate.info(),
                            PluginFailures.describe(thrown));
        }
        decided.countDown();
    }

    private void attempt() {
        OpenBackend backend = null;
        try {
            if (!hasFailed()) {
                backend = open.get();
                selfTest(backend);
            }
        } catch (Throwable e) {
            decide(null, e);
        } finally {
            if (backend != null && (!keep || hasFailed())) {
                // The interrupt was meant for the call that was stuck.
                boolean interrupted = Thread.interrupted();
                backend.discard();
                if (interrupted) {
                    Thread.currentThread().interrupt();
                }
            }
            candidate.release();
            ended.countDown();
        }
    }

    /** It counts as a call in flight, since the backend may be serving by the time that the last free returns. */
    private void selfTest(OpenBackend backend) {
        backend.enter();
        try (SelfTest selfTest = new SelfTest(backend, this::hasFailed)) {
            try {
                test.accept(backend, selfTest);
                decide(backend, null);
            } catch (Throwable e) {
                decide(null, e);
            }
        } finally {
            backend.exit();
        }
    }

    /** Names the innermost frame that is not the JDK's. */
    static String placeOf(Thread worker) {
        for (StackTraceElement frame : worker.getStackTrace()) {
            if (!frame.getClassName().matches("(java|jdk|sun)\\..*")) {
                return frame.getClassName() + "." + frame.getMethodName();
            }
        }
        return "the JDK";
    }

    /** A failure that says nothing about the plugin. */
    static final class Cancelled extends RuntimeException {
        private static final long serialVersionUID = 1L;

        Cancelled(String why) {
            super(why);
        }
    }
}
