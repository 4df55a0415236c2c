package io.accelport.conformance.internal.programs;

import io.accelport.conformance.internal.programs.Failure.Kind;
import io.accelport.conformance.internal.programs.Failure.Stop;
import io.accelport.conformance.internal.programs.Model.Planned;
import io.accelport.conformance.internal.programs.Step.Delay;
import io.accelport.conformance.internal.programs.Step.EndThread;
import io.accelport.conformance.internal.programs.Step.OnThread;
import io.accelport.conformance.internal.programs.Step.Pause;
import io.accelport.conformance.internal.programs.Step.Transfer;
import io.accelport.conformance.internal.rig.Expect;
import io.accelport.conformance.internal.rig.SpiCall;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One run of a program, on threads of its own. The caller watches, so that a call that hangs is a failure too. */
final class Execution {
    static final int THREADS = 3;

    private static final AtomicInteger SALT = new AtomicInteger();
    private static final long WATCH_MILLIS = 50;

    private final Stage stage;
    private final Program program;
    private final List<Planned> plan;
    private final IntPredicate settlesBefore;
    private final AtomicReference<@Nullable Failure> failure = new AtomicReference<>();
    private final List<Copy> copies = new ArrayList<>();
    private final CountDownLatch ended;

    /** Takes the steps of the plan before which all queued work is waited for, which tells ordering faults from others. */
    Execution(Stage stage, Shape shape, Program program, IntPredicate settlesBefore) {
        this.stage = stage;
        this.program = program;
        this.settlesBefore = settlesBefore;
        plan = Model.plan(shape, program.steps());
        ended = new CountDownLatch(program.copies());
    }

    /**
     * Runs the program. If that leaves a call in flight or the backend in doubt, nothing more is done with the backend.
     *
     * @param patience how long a step may take, apart from the work that the program itself asks for
     */
    Optional<Failure> run(Duration patience) {
        CompletableFuture<Void> prepared = CompletableFuture.runAsync(() -> stage.prepare(plan), Execution::start);
        try {
            prepared.join();
        } catch (CompletionException e) {
            return Optional.of(thrown(0, Objects.requireNonNullElse(e.getCause(), e)));
        }
        IntStream.range(0, program.copies()).forEach(unused -> copies.add(new Copy()));
        copies.forEach(copy -> copy.continueOn(0));
        try {
            watch(patience.toMillis() + allowanceMillis());
        } finally {
            copies.forEach(Copy::end);
        }
        return Optional.ofNullable(failure.get());
    }

    /** Allows for a tenth of the expected speed in delays, and for 16 MiB each second in transfers. */
    private long allowanceMillis() {
        long millis = 0;
        long largest = 0;
        for (Planned planned : plan) {
            if (planned.step() instanceof Delay delay) {
                millis += 10L * delay.millis();
            } else if (planned.step() instanceof Pause pause) {
                millis += pause.millis();
            } else if (planned.step() instanceof Transfer transfer) {
                largest = Math.max(largest, (transfer.bytes() >> 14) + transfer.pieces());
            }
        }
        return millis + largest;
    }

    private void watch(long patienceMillis) {
        long seen = -1;
        long since = 0;
        try {
            while (!ended.await(WATCH_MILLIS, TimeUnit.MILLISECONDS)) {
                long progress =
                        copies.stream().mapToLong(copy -> copy.made.get()).sum();
                if (progress != seen) {
                    seen = progress;
                    since = System.nanoTime();
                } else if (System.nanoTime() - since > patienceMillis * 1_000_000) {
                    copies.stream().filter(copy -> !copy.over).findFirst().ifPresent(Copy::reportHang);
                    stage.session.orphan();
                    return;
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            stage.session.orphan();
            throw new IllegalStateException("Interrupted while a program was running.", e);
        }
    }

    private static Failure thrown(int step, Throwable thrown) {
        if (thrown instanceof CompletionException && thrown.getCause() != null) {
            return thrown(step, thrown.getCause());
        }
        String call = SpiCall.in(thrown.getStackTrace()).orElse("every call");
        return thrown instanceof Stop stop
                ? stop.at(step)
                : new Failure(
                        Kind.EXCEPTION, step, call + " to succeed", "it threw " + Expect.describe(thrown), thrown);
    }

    private static Thread thread(Runnable task) {
        Thread thread = new Thread(task, "conformance-program");
        thread.setDaemon(true);
        return thread;
    }

    private static void start(Runnable task) {
        thread(task).start();
    }

    /** One copy of the program. Its threads take turns, and each hands on to the next. */
    private final class Copy {
        final AtomicInteger made = new AtomicInteger();
        volatile boolean over;

        private final List<@Nullable ExecutorService> threads = new ArrayList<>(Collections.nCopies(THREADS, null));
        private volatile Calls calls = newCalls();
        private volatile Thread current = Thread.currentThread();
        private volatile int next;
        private int round;

        private Calls newCalls() {
            return new Calls(stage, SALT.addAndGet(7919) & 0xfffff, Execution::start);
        }

        synchronized void continueOn(int thread) {
            ExecutorService executor = threads.get(thread);
            if (executor == null) {
                executor = Executors.newSingleThreadExecutor(Execution::thread);
                threads.set(thread, executor);
            }
            executor.execute(() -> proceed(thread));
        }

        private synchronized void replace(int thread) {
            Thread old = Thread.currentThread();
            ExecutorService successor = Executors.newSingleThreadExecutor(Execution::thread);
            Objects.requireNonNull(threads.set(thread, successor)).shutdown();
            successor.execute(() -> {
                while (old.isAlive()) {
                    LockSupport.parkNanos(20_000);
                }
                proceed(thread);
            });
        }

        private void proceed(int thread) {
            current = Thread.currentThread();
            try {
                for (int step = next; step < plan.size() && failure.get() == null; step++) {
                    Planned planned = plan.get(step);
                    if (planned.step() instanceof OnThread change && change.thread() != thread) {
                        continueOn(change.thread());
                        return;
                    }
                    if (planned.step() instanceof EndThread) {
                        next = step + 1;
                        replace(thread);
                        return;
                    }
                    if (settlesBefore.test(step)) {
                        calls.settle();
                    }
                    calls.make(planned);
                    next = step + 1;
                    made.incrementAndGet();
                }
            } catch (RuntimeException | Error e) {
                failure.compareAndSet(null, thrown(next, e));
            }
            endRound();
        }

        private void endRound() {
            Failure before = failure.get();
            if (before != null && before.kind() == Kind.HANG) {
                return;
            }
            try {
                calls.giveBack(before != null && before.kind() != Kind.NO_ROOM);
            } catch (RuntimeException | Error e) {
                Failure cause = thrown(plan.size(), e);
                failure.compareAndSet(null, new Failure(Kind.CLEAN_UP, plan.size(), cause.expected(), cause.seen(), e));
            }
            made.incrementAndGet();
            if (++round < program.rounds() && failure.get() == null) {
                next = 0;
                calls = newCalls();
                continueOn(0);
            } else {
                over = true;
                ended.countDown();
            }
        }

        void reportHang() {
            Throwable where = new Throwable("The thread that hung");
            where.setStackTrace(current.getStackTrace());
            String call =
                    SpiCall.in(where.getStackTrace()).map(name -> " in " + name).orElse(" while polling");
            Kind kind = next < plan.size() ? Kind.HANG : Kind.CLEAN_UP;
            failure.compareAndSet(
                    null, new Failure(kind, next, "every call and every wait to end", "it hung" + call, where));
        }

        synchronized void end() {
            calls.abandon();
            threads.stream().filter(Objects::nonNull).forEach(ExecutorService::shutdown);
        }
    }
}
