package io.accelport.conformance.internal.programs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.accelport.conformance.bugs.KnownBugs;
import io.accelport.conformance.bugs.SoundDriver;
import io.accelport.conformance.internal.programs.Model.Planned;
import io.accelport.conformance.internal.rig.Effort;
import io.accelport.conformance.internal.rig.Limits;
import io.accelport.conformance.internal.rig.Rig;
import io.accelport.conformance.internal.rig.Subject;
import io.accelport.conformance.internal.rules.Rules;
import io.accelport.conformance.internal.run.RuleRunner;
import io.accelport.conformance.internal.run.Verdict;
import io.accelport.plugin.host.HostProvider;
import io.accelport.plugin.sim.Simulator;
import io.accelport.spi.Backend;
import io.accelport.spi.BackendContext;
import io.accelport.spi.BackendInfo;
import io.accelport.spi.BackendProvider;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.spi.ToolProvider;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A failure as a vendor gets it: shrunk, with its seed and rule, as source that needs only the SPI. */
class JavaSourceTest {
    @TempDir
    Path folder;

    record Case(String rule, String pointsTo, UnaryOperator<Backend> bug) {
        @Override
        public String toString() {
            return rule + " points to " + pointsTo;
        }
    }

    static Stream<Case> cases() {
        return Stream.of(
                new Case("W1", "C2", KnownBugs.PinnedUploadIgnoresOffset::new),
                new Case("W2", "C4", KnownBugs.LargeCopyDropsTail::new),
                new Case("W4", "C4", KnownBugs.CopyCutsOffset::new),
                new Case("W5", "E4", real -> new SoundDriver(real) {
                    @Override
                    public void waitFor(int device, long stream, long event) {}
                }),
                new Case("W5", "S4", real -> new SoundDriver(real) {
                    @Override
                    public void synchronizeStream(int device, long stream) {}

                    @Override
                    public void destroyStream(int device, long stream) {
                        super.synchronizeStream(device, stream);
                        super.destroyStream(device, stream);
                    }

                    @Override
                    public boolean isIdle(int device, long stream) {
                        super.synchronizeStream(device, stream);
                        return true;
                    }
                }));
    }

    @ParameterizedTest
    @MethodSource("cases")
    void aFailureBecomesAFewCallsThatFailOnlyWithTheBug(Case it) throws Exception {
        Verdict verdict =
                RuleRunner.run(subject(over(it.bug), 7), Rules.find(it.rule).orElseThrow());

        assertThat(verdict.message())
                .contains("of seed 7, shrunk from")
                .containsPattern("to 1?\\d steps. They point to rule (C. or )?" + it.pointsTo);
        Method run = compile(verdict.program());
        assertThatThrownBy(() -> run.invoke(null, open(over(it.bug)))).hasRootCauseInstanceOf(AssertionError.class);
        run.invoke(null, open(over(SoundDriver::new)));
    }

    @Test
    void theSameSeedGivesTheSameProgramsAndAnotherSeedOthers() {
        Shape shape = Shape.of(new Rig(subject(over(SoundDriver::new), 1), "W1", List.of()));

        for (Theme theme : Theme.values()) {
            Program first = theme.program(shape, 5, 1, 0.01);
            assertThat(first)
                    .isEqualTo(theme.program(shape, 5, 1, 0.01))
                    .isNotEqualTo(theme.program(shape, 6, 1, 0.01));
        }
    }

    @Tag("slow")
    @Test
    void everyKindOfStepIsPrintedAsCodeThatPassesOnACorrectBackend() throws Exception {
        List<Step> seen = new ArrayList<>();
        // Only the first has kernels, and only the second pinned memory.
        for (BackendProvider provider : List.of(new HostProvider(), over(SoundDriver::new))) {
            Rig rig = new Rig(subject(provider, 1), "W5", List.of());
            Shape shape = Shape.of(rig);
            for (Theme theme : List.of(Theme.ORDER, Theme.PATIENCE)) {
                List<Step> steps = IntStream.range(0, theme == Theme.ORDER ? 200 : 1)
                        .mapToObj(index -> theme.program(shape, 1, index, 0.01))
                        .filter(program -> theme != Theme.ORDER || addsKinds(program, seen))
                        .flatMap(program -> program.steps().stream())
                        .toList();
                for (int from = 0; from < steps.size(); from += 2000) {
                    List<Step> part =
                            Model.plan(shape, steps.subList(from, Math.min(steps.size(), from + 2000))).stream()
                                    .map(Planned::step)
                                    .toList();
                    Failure failure = new Failure(Failure.Kind.WRONG_HANDLE, 0, "", "", null);
                    String source = new JavaSource(rig, shape, new Program(part), failure).text("A line\n\\u000a end");
                    try (Backend backend = open(provider)) {
                        compile(source.replace("round < 5", "round < 1")).invoke(null, backend);
                    }
                }
            }
            rig.finish();
        }
        assertThat(seen.stream().map(JavaSourceTest::kind))
                .contains(
                        "INVERT",
                        "RECEIVE",
                        "PEER_COPY",
                        "PINNED",
                        "MAPPED",
                        "SIGNAL_EVENT",
                        "Remap",
                        "Grant",
                        "Refuse");
    }

    private static boolean addsKinds(Program program, List<Step> seen) {
        int before = seen.size();
        program.steps().stream()
                .filter(step -> seen.stream().noneMatch(other -> kind(other).equals(kind(step))))
                .forEach(seen::add);
        return seen.size() > before;
    }

    private static String kind(Step step) {
        return step instanceof Step.Transfer transfer
                ? transfer.operation().name()
                : step instanceof Step.Allocate allocate
                        ? allocate.memory().name()
                        : step instanceof Step.Await await
                                ? await.way().name()
                                : step.getClass().getSimpleName();
    }

    /** On a simulator whose streams run as late as they may, a missing wait shows every time. */
    private static BackendProvider over(UnaryOperator<Backend> wrapper) {
        return new BackendProvider() {
            @Override
            public BackendInfo info() {
                return BackendInfo.builder(SPI_VERSION, "buggy").build();
            }

            @Override
            public Backend open(BackendContext context) {
                Simulator simulator = Simulator.builder()
                        .devices(2)
                        .capacity(64L << 30)
                        .lagging(true)
                        .build();
                return wrapper.apply(new SoundDriver(simulator.provider().open(context)) {
                    @Override
                    public boolean isIdle(int device, long stream) {
                        synchronizeStream(device, stream);
                        return true;
                    }

                    @Override
                    public boolean isFinished(int device, long event) {
                        synchronizeEvent(device, event);
                        return true;
                    }
                });
            }
        };
    }

    private static Backend open(BackendProvider provider) {
        return provider.open(BackendContext.of(Map.of()));
    }

    private static Subject subject(BackendProvider provider, long seed) {
        Effort effort = new Effort(seed, 0.1, Duration.ZERO, true);
        Limits limits = new Limits(Duration.ofMinutes(1), Duration.ZERO, Long.MAX_VALUE, () -> Long.MAX_VALUE, effort);
        return new Subject(provider, Map.of(), limits, (subject, rule, message) -> {
            throw new AssertionError("No second process is needed.");
        });
    }

    private Method compile(String source) throws Exception {
        Path work = Files.createTempDirectory(folder, "repro");
        Path file = Files.writeString(work.resolve("Repro.java"), source);
        Path spi = Path.of(Backend.class
                .getProtectionDomain()
                .getCodeSource()
                .getLocation()
                .toURI());
        assertThat(ToolProvider.findFirst("javac")
                        .orElseThrow()
                        .run(System.out, System.err, "-cp", spi.toString(), file.toString()))
                .isZero();
        return new URLClassLoader(new URL[] {work.toUri().toURL()})
                .loadClass("Repro")
                .getMethod("run", Backend.class);
    }
}
