package io.accelport.conformance.internal.programs;

import io.accelport.conformance.internal.programs.Failure.Kind;
import io.accelport.conformance.internal.rig.Rig;
import io.accelport.conformance.internal.rig.Session;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.function.IntPredicate;

/** Runs variants of a failed program, each on a newly opened backend, until its time is up. */
final class Replays {
    /** Each variant that hangs costs this much. */
    private static final Duration PATIENCE = Duration.ofSeconds(1);

    private final Rig rig;
    private final Shape shape;
    private final Kind kind;
    private long end;

    Replays(Rig rig, Shape shape, Kind kind) {
        this.rig = rig;
        this.shape = shape;
        this.kind = kind;
    }

    Replays allow(Duration time) {
        end = System.nanoTime() + time.toNanos();
        return this;
    }

    boolean hasTime() {
        return end - System.nanoTime() > 0;
    }

    /** Returns a failure of the same kind as the first, if one of that many runs has one. */
    Optional<Failure> failure(Program program, int tries, IntPredicate settlesBefore) {
        for (int i = 0; i < (program.dependsOnTiming() ? tries : 1) && hasTime(); i++) {
            Optional<Failure> failure = once(program, settlesBefore).filter(it -> it.kind() == kind);
            if (failure.isPresent()) {
                return failure;
            }
        }
        return Optional.empty();
    }

    /** The plugin is known to be faulty, so even opening and closing it may throw or hang. */
    private Optional<Failure> once(Program program, IntPredicate settlesBefore) {
        CompletableFuture<Optional<Failure>> outcome = new CompletableFuture<>();
        CompletableFuture<Void> closed = CompletableFuture.runAsync(
                () -> {
                    Session session = rig.openAside();
                    outcome.complete(new Execution(new Stage(session), shape, program, settlesBefore).run(PATIENCE));
                    session.close();
                },
                task -> {
                    Thread thread = new Thread(task, "conformance-replay");
                    thread.setDaemon(true);
                    thread.start();
                });
        try {
            closed.orTimeout(end - System.nanoTime() + PATIENCE.toNanos(), TimeUnit.NANOSECONDS)
                    .join();
        } catch (CompletionException anotherFault) {
            // The program's own outcome still counts.
        }
        return outcome.getNow(Optional.empty());
    }
}
