package io.accelport.conformance.internal.run;

import io.accelport.conformance.internal.rig.Effort;
import io.accelport.conformance.internal.rig.Expect;
import io.accelport.conformance.internal.rig.Inapplicable;
import io.accelport.conformance.internal.rig.Rig;
import io.accelport.conformance.internal.rig.SpiCall;
import io.accelport.conformance.internal.rig.Subject;
import io.accelport.conformance.internal.rig.Violation;
import io.accelport.conformance.internal.rules.Rule;
import io.accelport.conformance.internal.run.Verdict.Result;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Runs one rule in this JVM, on a new thread and a newly opened backend, so that no rule depends on another. */
public final class RuleRunner {
    private RuleRunner() {}

    /** Returns the time that the longest rules get. */
    static Duration longest(Duration deadline, Effort effort) {
        return deadline.multipliedBy(4).plus(effort.search());
    }

    public static Verdict run(Subject subject, Rule rule) {
        return run(subject, rule, rule.check(), List.of());
    }

    /** Runs the part of a rule that belongs in another process. */
    public static Verdict runSecondHalf(Subject subject, Rule rule, List<byte[]> message) {
        return run(subject, rule, rule.secondHalf(), message);
    }

    private static Verdict run(Subject subject, Rule rule, Consumer<Rig> check, List<byte[]> message) {
        long start = System.nanoTime();
        Rig rig = new Rig(subject, rule.id(), message);
        AtomicReference<@Nullable Throwable> outcome = new AtomicReference<>();
        Thread thread = new Thread(() -> check(rig, check, outcome), "conformance-" + rule.id());
        thread.setDaemon(true);
        thread.start();
        Duration deadline = subject.limits().deadline();
        if (!ends(thread, deadline) && (rig.needsMoreTime() || !message.isEmpty())) {
            Duration longest = longest(deadline, subject.limits().effort());
            ends(thread, longest.minus(deadline));
            deadline = longest;
        }
        Throwable failure;
        if (!thread.isAlive()) {
            failure = outcome.get();
        } else {
            Throwable earlier = outcome.get();
            failure = new Hang(deadline, thread.getStackTrace());
            if (earlier != null) {
                failure.addSuppressed(earlier);
            }
            rig.abandon();
        }
        Duration took = Duration.ofNanos(System.nanoTime() - start);
        if (failure == null) {
            return new Verdict(rule, Result.PASSED, rig.note(), took, rig.dependsOnTiming(), "", null);
        }
        if (failure instanceof Inapplicable reason) {
            Result result = reason.onlyHere() ? Result.UNTESTED : Result.UNSUPPORTED;
            return new Verdict(rule, result, explain(failure), took, false, "", failure);
        }
        Throwable first =
                failure instanceof Hang && failure.getSuppressed().length > 0 ? failure.getSuppressed()[0] : failure;
        String program = first instanceof Violation violation ? violation.program() : "";
        return new Verdict(rule, Result.FAILED, explain(failure), took, rig.dependsOnTiming(), program, failure);
    }

    private static void check(Rig rig, Consumer<Rig> check, AtomicReference<@Nullable Throwable> outcome) {
        try {
            try {
                check.accept(rig);
            } catch (Inapplicable e) {
                outcome.set(e);
            }
            if (!rig.hasOpened()) {
                // Not even a rule that needs no driver counts for a backend without a device.
                rig.session();
            }
            rig.finish();
        } catch (Throwable failure) {
            outcome.set(failure);
            rig.finishAfter(failure);
        }
    }

    private static boolean ends(Thread thread, Duration deadline) {
        try {
            TimeUnit.MILLISECONDS.timedJoin(thread, deadline.toMillis());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException("Interrupted while " + thread.getName() + " was running.", e);
        }
        return !thread.isAlive();
    }

    private static String explain(Throwable failure) {
        if (failure instanceof Hang && failure.getSuppressed().length > 0) {
            return explain(failure.getSuppressed()[0]) + " The clean-up after that hung.";
        }
        if (failure instanceof Violation || failure instanceof Inapplicable || failure instanceof Hang) {
            return String.valueOf(failure.getMessage());
        }
        String call = SpiCall.in(failure.getStackTrace()).orElse("every call");
        return String.valueOf(new Violation(call + " to succeed", "it threw " + Expect.describe(failure)).getMessage());
    }
}
