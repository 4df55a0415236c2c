package io.accelport.conformance.mutants;

import static org.assertj.core.api.Assertions.assertThat;

import io.accelport.conformance.internal.rules.Rule;
import io.accelport.conformance.internal.rules.Rules;
import io.accelport.conformance.internal.run.Verdict;
import io.accelport.conformance.internal.run.Verdict.Result;
import io.accelport.spi.BackendProvider;
import io.accelport.spi.BackendUnavailableException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

@Tag("slow")
class MutantsTest {
    private static final Duration PATIENT = Duration.ofMinutes(1);

    @TempDir
    static Path folder;

    static List<Mutant> mutants() {
        return Mutant.all();
    }

    /** The two that move 4 GiB are left to the host backend's run, since they take seconds. */
    static Stream<Rule> smallRules() {
        return Rules.ALL.stream().filter(rule -> !rule.statement().contains("4 GiB"));
    }

    @Test
    void everyRuleHasAMutant() {
        assertThat(mutants().stream().map(Mutant::rule).distinct())
                .containsExactlyInAnyOrderElementsOf(
                        Rules.ALL.stream().map(Rule::id).toList());
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("mutants")
    void aRuleCatchesItsMutant(Mutant mutant) {
        // A mutant that hangs does so for good, so no deadline is too short for it.
        Duration deadline = mutant.clue().contains("hung") ? Duration.ofMillis(200) : PATIENT;

        Verdict verdict = run(mutant.plugin(), Rules.find(mutant.rule()).orElseThrow(), deadline);

        assertThat(verdict.result()).as(verdict.message()).isEqualTo(Result.FAILED);
        assertThat(verdict.message()).startsWith("Expected ").contains(", but ", mutant.clue());
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("smallRules")
    void withoutAFaultTheSamePluginPassesAndIsNeitherMisusedNorLeftHoldingAnything(Rule rule) {
        TestPlugin plugin = new TestPlugin();

        Verdict verdict = run(plugin, rule, PATIENT);

        assertThat(verdict.result()).as(verdict.message()).isEqualTo(Result.PASSED);
        assertThat(plugin.simulator()).satisfies(driver -> {
            assertThat(driver.violations()).isEmpty();
            assertThat(driver.bytesHeld() + driver.pinnedBytesHeld()).isZero();
            assertThat(driver.liveStreams() + driver.liveEvents() + driver.liveReservations() + driver.liveImports())
                    .isZero();
        });
    }

    @Test
    void aBackendWithoutADevicePassesNoRule() {
        TestPlugin plugin = new TestPlugin();
        plugin.faults.replace("open", call -> {
            throw new BackendUnavailableException("No card is plugged in.");
        });

        assertThat(Rules.ALL)
                .allSatisfy(rule -> assertThat(run(plugin, rule, PATIENT))
                        .returns(Result.FAILED, Verdict::result)
                        .returns(
                                "Expected a backend with a device, but it is unavailable: No card is plugged in.",
                                Verdict::message));
    }

    @Test
    void aPluginThatLeaksEverythingIsLeftWithMostOfItsMemory() {
        TestPlugin plugin = new TestPlugin();
        plugin.model.capacity(256 << 20);
        plugin.faults.ignore("free");

        assertThat(run(plugin, Rules.find("M7").orElseThrow(), PATIENT).result())
                .isEqualTo(Result.FAILED);
        assertThat(plugin.simulator().bytesHeld()).isLessThan(64 << 20);
    }

    @Test
    void whatABackendLacksIsKeptApartFromWhatAMachineLacks() {
        TestPlugin plugin = new TestPlugin();
        plugin.model.devices(1).capacity(1 << 30).virtualMemory(false);

        assertThat(Stream.of("G5", "C9", "V1")
                        .map(id -> run(plugin, Rules.find(id).orElseThrow(), PATIENT)))
                .extracting(verdict -> verdict.result() + " " + verdict.message())
                .containsExactly(
                        "UNTESTED It needs 2 devices, and the backend has 1.",
                        "UNTESTED It needs 8.00 GiB of device memory, and half of what is free is 512.00 MiB.",
                        "UNSUPPORTED The backend has no VirtualMemory capability.");
    }

    private static Verdict run(BackendProvider plugin, Rule rule, Duration deadline) {
        return Trial.run(plugin, rule, deadline, folder);
    }
}
