package io.accelport.conformance.bugs;

import static org.assertj.core.api.Assertions.assertThat;

import io.accelport.conformance.internal.rig.Effort;
import io.accelport.conformance.internal.rules.Rules;
import io.accelport.conformance.internal.run.IsolatedRunner;
import io.accelport.conformance.internal.run.Recipe;
import io.accelport.conformance.internal.run.Verdict;
import java.lang.reflect.Modifier;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Each bug fails a default run. To save time a bug meets only the rule that is known to catch it, in a JVM of its own, since
 * a bug may write anywhere. A generated or probabilistic rule gets several seeds, since a loaded machine runs fewer programs.
 */
@Tag("slow")
class DriverBugsTest {
    private static final Map<String, String> BUGS_BY_RULE = Map.ofEntries(
            Map.entry("G10", "BindingStackHoldsFour"),
            Map.entry("S9", "InterruptEndsDeviceSync"),
            Map.entry("S12", "WaitIsNotWork"),
            Map.entry("S13", "EndInThreadLocal"),
            Map.entry("E15", "QueryBlocksBehindSynchronize EventWaitKeepsItsLock MovedEventBlocksWait"),
            Map.entry("P1", "SmallPinnedBlocksPackedToEight"),
            Map.entry("P2", "PinnedInteriorNotPortable"),
            Map.entry("P3", "TinyPinnedUploadReadEarly"),
            Map.entry("P5", "PinnedUploadIgnoresOffset"),
            Map.entry("P7", "PinnedForOneDeviceOnly"),
            Map.entry("O5", "MapAllSortsPages"),
            Map.entry(
                    "W1",
                    "RowSplitDropsShortLastRow InlineUploadLengthWraps VectorCopyAssumesSameSkew WideFillSignExtends "
                            + "FastClearRoundsUpToTile TouchingRangesCountAsOverlap ReversePeerEnableSkipped PeerPullLosesOddTail "
                            + "PeerCopyStopsAtMappingEnd FillSpansTwoMappingsAtMost GrantCacheSurvivesUnmap MovedLargePageIsScrubbed"),
            Map.entry("W2", "StagedDownloadRingWraps LargeCopyDropsTail StagingForgetsToAdvance"),
            Map.entry("W3", "DownloadOffsetHas24Bits"),
            Map.entry("W4", "CopyCutsOffset"),
            Map.entry(
                    "W5",
                    "RepeatedFillMissesCopyWrite RepeatedFillMissesPushedWrite SmallPeerPushUsesDefaultStream "
                            + "HugeSizeRoundsToNothing OutOfMemoryStaysLastError WaitCacheIgnoresNewRecord "
                            + "HighPriorityIgnoresLowEvents PooledEventKeepsOldMark SecondEventWaiterReturnsEarly"),
            Map.entry("W6", "WaitListHoldsFour DeviceSyncMaskHas32Bits EventGenerationWrapsAt256"),
            Map.entry("W8", "ElapsedTimeWrapsAt31Bits"),
            Map.entry("W9", "SkewedCopiesShareBounceBuffer"),
            Map.entry("U1", "FailedAllocationKeepsScratch RefusalLosesMemory DeadThreadCacheLeaks"),
            Map.entry("U2", "StagingIsNeverFreed"),
            Map.entry("U3", "EventsAreKept"),
            Map.entry("U4", "PinnedMemoryIsKept"),
            Map.entry("U5", "GrantedPageLeaks"));

    /** The host has no bindings and no closed mappings, so these bugs change nothing there. */
    private static final Set<String> SIMULATED = Set.of("BindingStackHoldsFour", "GrantCacheSurvivesUnmap");

    static Stream<Named<Class<?>>> bugs() {
        return Stream.of(KnownBugs.class, TransferBugs.class, OrderingBugs.class, MappingBugs.class, ResourceBugs.class)
                .flatMap(file -> Arrays.stream(file.getDeclaredClasses()))
                .filter(bug -> !Modifier.isAbstract(bug.getModifiers()))
                .map(bug -> Named.of(bug.getSimpleName(), bug));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("bugs")
    void aRuleCatchesTheBug(Class<?> bug) {
        String rule = BUGS_BY_RULE.entrySet().stream()
                .filter(entry -> List.of(entry.getValue().split(" ", -1)).contains(bug.getSimpleName()))
                .findFirst()
                .orElseThrow()
                .getKey();
        Verdict verdict = run(bug, rule, 1);
        for (int seed = 2;
                seed <= 6
                        && (verdict.probabilistic() || rule.startsWith("W"))
                        && verdict.result() == Verdict.Result.PASSED;
                seed++) {
            verdict = run(bug, rule, seed);
        }

        Assumptions.assumeFalse(rule.equals("W4") && verdict.result() == Verdict.Result.UNTESTED, verdict.message());
        assertThat(verdict.result()).as("%s. %s", rule, verdict.message()).isEqualTo(Verdict.Result.FAILED);
    }

    private static Verdict run(Class<?> bug, String rule, long seed) {
        Recipe recipe = new Recipe(
                BuggyPlugin.Locator.class.getName(),
                List.of(bug.getName()),
                SIMULATED.contains(bug.getSimpleName()) ? Map.of("simulated", "yes") : Map.of(),
                Duration.ofMinutes(2),
                Long.MAX_VALUE,
                new Effort(seed, 1, Duration.ZERO, false));
        try (IsolatedRunner runner = new IsolatedRunner(recipe)) {
            return runner.run(Rules.find(rule).orElseThrow()).verdict();
        }
    }
}
