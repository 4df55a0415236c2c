package io.accelport.conformance.internal.run;

import io.accelport.conformance.internal.rules.Rule;
import io.accelport.conformance.internal.run.Verdict.Result;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Runs rules in a child JVM, so that a plugin that hangs or crashes costs one rule. The child is replaced after every
 * failure, since a lost device or a stray thread would otherwise fail the next rules too. One thread at a time may call.
 */
public final class IsolatedRunner implements AutoCloseable {
    /** For starting a JVM and loading a driver, which no rule's deadline covers. */
    private static final Duration START = Duration.ofSeconds(30);

    private final Recipe recipe;
    private final ScratchFolder scratch = new ScratchFolder();
    private @Nullable ChildJvm child;

    /**
     * A verdict from the child.
     *
     * @param detail a stack trace, or what the child printed before it ended; may be empty
     */
    public record Outcome(Verdict verdict, String detail) {}

    public IsolatedRunner(Recipe recipe) {
        this.recipe = recipe;
    }

    /** Opens the backend in a JVM of its own, to learn whether it is there and what it runs on. */
    public Identity identify() {
        try (ChildJvm once = new ChildJvm(recipe, scratch.path())) {
            return Identity.fromWords(
                    once.ask(List.of(Wire.DESCRIBE), recipe.deadline().plus(START)));
        } catch (ChildJvm.Lost e) {
            return Identity.notOpen(
                    Identity.State.BROKEN, "While the backend was being opened, " + e.getMessage() + ".");
        }
    }

    public Outcome run(Rule rule) {
        long start = System.nanoTime();
        ChildJvm current = child == null ? new ChildJvm(recipe, scratch.path()) : child;
        child = current;
        List<String> answer;
        try {
            answer = current.ask(
                    List.of(Wire.RUN, rule.id()),
                    RuleRunner.longest(recipe.deadline(), recipe.effort()).plus(START));
        } catch (ChildJvm.Lost e) {
            answer = List.of(
                    Result.FAILED.name(),
                    "Expected the rule to end, but " + e.getMessage() + ".",
                    e.output(),
                    "false",
                    "");
        }
        Result result = Result.valueOf(answer.get(0));
        if (result == Result.FAILED) {
            current.kill();
            child = null;
        }
        Duration took = Duration.ofNanos(System.nanoTime() - start);
        return new Outcome(
                new Verdict(
                        rule, result, answer.get(1), took, Boolean.parseBoolean(answer.get(3)), answer.get(4), null),
                answer.get(2));
    }

    @Override
    public void close() {
        try (scratch) {
            if (child != null) {
                child.close();
                child = null;
            }
        }
    }
}
