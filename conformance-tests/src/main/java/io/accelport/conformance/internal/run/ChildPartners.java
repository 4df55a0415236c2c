package io.accelport.conformance.internal.run;

import io.accelport.conformance.internal.rig.Inapplicable;
import io.accelport.conformance.internal.rig.Partners;
import io.accelport.conformance.internal.rig.Subject;
import io.accelport.conformance.internal.rig.Violation;
import io.accelport.conformance.internal.run.Verdict.Result;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Gives each second half a JVM of its own. */
final class ChildPartners implements Partners {
    private final Recipe recipe;

    ChildPartners(Recipe recipe) {
        this.recipe = recipe;
    }

    @Override
    public CompletableFuture<Void> start(Subject subject, String ruleId, List<byte[]> message) {
        List<String> request = new ArrayList<>(List.of(Wire.SECOND_HALF, ruleId));
        message.forEach(part -> request.add(HexFormat.of().formatHex(part)));
        ChildJvm child = new ChildJvm(recipe, System.getProperty("java.io.tmpdir"));
        CompletableFuture<Void> end = CompletableFuture.runAsync(() -> await(child, request), task -> {
            Thread thread = new Thread(task, "conformance-" + ruleId + "-partner");
            thread.setDaemon(true);
            thread.start();
        });
        var unused = end.whenComplete((nothing, failure) -> child.kill());
        return end;
    }

    private void await(ChildJvm child, List<String> request) {
        List<String> answer;
        try (child) {
            answer = child.ask(request, RuleRunner.longest(recipe.deadline(), recipe.effort()));
        } catch (ChildJvm.Lost e) {
            throw new Violation("the second process to do its part", String.valueOf(e.getMessage()));
        }
        switch (Result.valueOf(answer.get(0))) {
            case PASSED -> {}
            case UNSUPPORTED -> throw new Inapplicable(answer.get(1));
            case UNTESTED -> throw Inapplicable.here(answer.get(1));
            case FAILED -> throw Violation.inSecondProcess(answer.get(1), answer.get(2));
        }
    }
}
