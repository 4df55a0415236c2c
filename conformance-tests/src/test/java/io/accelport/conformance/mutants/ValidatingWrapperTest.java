package io.accelport.conformance.mutants;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.accelport.conformance.internal.rules.Rule;
import io.accelport.conformance.internal.rules.Rules;
import io.accelport.conformance.internal.run.Verdict;
import io.accelport.conformance.internal.run.Verdict.Result;
import io.accelport.plugin.sim.Simulator;
import io.accelport.registry.BackendState;
import io.accelport.registry.internal.validation.HandleTable;
import io.accelport.registry.internal.validation.Validation;
import io.accelport.runtime.Accelport;
import io.accelport.runtime.Device;
import io.accelport.runtime.DeviceBuffer;
import io.accelport.spi.Backend;
import io.accelport.spi.BackendContext;
import io.accelport.spi.BackendInfo;
import io.accelport.spi.BackendProvider;
import io.accelport.spi.BackendUnavailableException;
import io.accelport.spi.Capability;
import io.accelport.spi.DriverException;
import io.accelport.spi.memory.IpcMemory;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The registry's wrapper is tested here because the mutants are. */
@Tag("slow")
public class ValidatingWrapperTest {
    @TempDir
    static Path folder;

    private final PrintStream realErr = System.err;
    private final ByteArrayOutputStream log = new ByteArrayOutputStream();

    /** A vendor's own capability. */
    public interface Thermometer extends Capability {
        int celsius(int device);
    }

    @BeforeEach
    void captureLog() {
        System.setErr(new PrintStream(log, true, UTF_8));
    }

    @AfterEach
    void releaseLog() {
        System.setErr(realErr);
    }

    static Stream<Rule> smallRules() {
        return MutantsTest.smallRules();
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("smallRules")
    void aSoundPluginKeepsEveryRuleWhenWrappedAndGetsNoComplaint(Rule rule) {
        TestPlugin plugin = new TestPlugin();

        Verdict verdict = run(wrapped(plugin, false), rule);

        assertThat(verdict.result()).as(verdict.message()).isEqualTo(Result.PASSED);
        assertThat(plugin.simulator().violations()).isEmpty();
        assertThat(plugin.simulator().liveEvents()).isZero();
        assertThat(log.toString(UTF_8)).isEmpty();
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource({
        "a driver without a name, rule L2",
        "a lookup that answers for any type, rule L3",
        "a count of the devices that this thread has seen, rule G1",
        "a context for each thread, rule G9",
        "an alignment of 48, rule M1",
        "misaligned allocations, rule M2",
        "overlapping allocations, rule M3",
        "threads that each think the memory is theirs, rule M3",
        "more free memory than there is, rule M6",
        "a default stream for each thread, rule S1",
        "one stream for each priority, rule S2",
        "a wait that passes over the default stream, rule S4",
        "a wait for an event that returns at once, rule E2",
        "a wait that an interrupt ends, rule E2",
        "a new event that is not finished, rule E3",
        "misaligned pinned memory, rule P1",
        "a granularity of 3 MiB, rule V1",
        "room for one record, rule D1",
        "a name in capitals, rule B1",
        "one executable for all graphs, rule Y7",
        "a handle that is read without a look at its length, the SPI",
    })
    void itCatchesAMutantInPassing(String fault, String broken) {
        expectBreach(fault, false, broken);
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource({
        "an upload that drops its last byte, rule C2",
        "an upload that aligns its target, rule C2",
        "a copy that drops its last byte, rule C4",
        "a copy that stops at the end of a page, rule C4",
        "a copy whose size is cut to 32 bits, rule C4",
        "a fill that stops short, rule C5",
    })
    void readingBytesBackCatchesAWrongCopy(String fault, String broken) {
        expectBreach(fault, true, broken);
    }

    @ParameterizedTest
    @ValueSource(strings = {"true", "TRUE", " 1 ", "on", "bytes", "Log, bytes"})
    void theOptionTurnsItOnAndOrdinaryWorkStillRuns(String value) {
        Simulator driver = Simulator.builder().lagging(true).build();
        try (Accelport port = open(driver.provider(), value)) {
            assertThat(port.device("sim:0").driverName()).endsWith("(validated)");
            expectRoundTrip(port.device("sim:0"));
        }
        assertThat(driver.violations()).isEmpty();
        assertThat(log.toString(UTF_8)).doesNotContain("breaks");
        assertThat(log.toString(UTF_8).contains("> allocate(")).isEqualTo(value.contains("Log"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "false", "Off", "0"})
    void theOptionTurnsItOff(String value) {
        try (Accelport port = open(Simulator.builder().build().provider(), value)) {
            assertThat(port.device("sim:0").driverName()).doesNotContain("validated");
        }
    }

    @Test
    void aSystemPropertyTurnsItOn() {
        BackendProvider provider = Simulator.builder().type("watched").build().provider();
        System.setProperty("accelport.watched.validate", "true");
        try (Accelport port =
                Accelport.open(options -> options.onlyGivenProviders().provider(provider))) {
            assertThat(port.device("watched:0").driverName()).endsWith("(validated)");
        } finally {
            System.clearProperty("accelport.watched.validate");
        }
    }

    @Test
    void aMistypedValueIsRefusedWithTheChoices() {
        try (Accelport port = open(Simulator.builder().build().provider(), "lgo")) {
            assertThatThrownBy(() -> port.device("sim:0"))
                    .isInstanceOf(BackendUnavailableException.class)
                    .hasMessageContaining("'validate' is 'lgo': set it to true, false, log, bytes or log,bytes.");
        }
    }

    @Test
    void theLogNamesACallBeforeItIsMadeAndThenItsResultOrFailure() {
        TestPlugin plugin = new TestPlugin();
        plugin.faults.before(
                "allocate", call -> assertThat(log.toString(UTF_8).strip()).endsWith("sim > allocate(0, 2097152)"));
        try (Accelport port = open(plugin, "log")) {
            Device device = port.device("sim:0");
            expectRoundTrip(device);
            assertThatThrownBy(() -> device.withCapability(
                            IpcMemory.class, ipc -> ipc.openImport(0, "secret".getBytes(UTF_8), 8)))
                    .hasMessageContaining("names no live export");
        }
        assertThat(log.toString(UTF_8))
                .containsSubsequence("> bind(0)", "< allocate = 0x", "> upload(0, 0, 4 host bytes", "> restore(")
                .containsSubsequence(
                        "> openImport(0, 6 bytes, 8)", "< openImport threw io.accelport.spi.BadArg", "> close()");
    }

    @Test
    void aVendorsOwnCapabilityIsPassedOnAndLogged() {
        TestPlugin plugin = new TestPlugin();
        Thermometer thermometer = device -> 40;
        plugin.faults.replace(
                "capability",
                call -> call.arguments()[0] == Thermometer.class ? Optional.of(thermometer) : call.proceed());
        try (Accelport port = open(plugin, "log")) {
            int celsius = port.device("sim:0").withCapability(Thermometer.class, it -> it.celsius(0));
            assertThat(celsius).isEqualTo(40);
        }
        assertThat(log.toString(UTF_8)).contains("< celsius = 40");
    }

    @Test
    void afterAHandoverItStillKnowsWhatThePredecessorAllocated() {
        Simulator driver = Simulator.builder().build();
        AtomicLong reissued = new AtomicLong();
        BackendProvider forgetful = new Faults()
                .replace("allocate", call -> reissued.get() == 0 ? call.proceed() : reissued.get())
                .applyTo(driver.provider("3"));
        try (Accelport port = open(driver.provider("1"), "true");
                DeviceBuffer weights = port.device("sim:0").defaultStream().allocate(32 << 20)) {
            Device device = port.device("sim:0");
            for (BackendProvider successor : List.of(driver.provider("2"), forgetful)) {
                assertThat(port.install(successor).status().state()).isEqualTo(BackendState.ACTIVE);
                expectRoundTrip(device);
            }
            assertThat(port.drains()).isEmpty();

            reissued.set(weights.address() + 4096);
            assertThatThrownBy(() -> device.defaultStream().allocate(64 << 20))
                    .isInstanceOf(DriverException.class)
                    .hasMessageContainingAll("3 (sim) breaks rule M3", "overlaps the 33554432 live bytes");
        }
        assertThat(driver.violations()).isEmpty();
        assertThat(driver.bytesHeld()).isZero();
    }

    private void expectBreach(String fault, boolean checksBytes, String broken) {
        Mutant mutant = Mutant.with(fault);

        Verdict verdict = run(
                wrapped(mutant.plugin(), checksBytes), Rules.find(mutant.rule()).orElseThrow());

        assertThat(verdict.message()).contains("threw DriverException", "breaks " + broken + ":");
        assertThat(log.toString(UTF_8)).contains("ERROR", "breaks " + broken + ":");
    }

    /** Without a registry, and with one ledger since all of a test plugin's backends share one driver. */
    private static BackendProvider wrapped(TestPlugin plugin, boolean checksBytes) {
        HandleTable ledger = new HandleTable();
        return new BackendProvider() {
            @Override
            public BackendInfo info() {
                return plugin.info();
            }

            @Override
            public Backend open(BackendContext context) {
                return new Validation(false, checksBytes).wrap(plugin.open(context), info(), ledger);
            }
        };
    }

    private static Verdict run(BackendProvider provider, Rule rule) {
        return Trial.run(provider, rule, Duration.ofMinutes(1), folder);
    }

    private static Accelport open(BackendProvider provider, String validate) {
        return Accelport.open(
                options -> options.onlyGivenProviders().provider(provider).backendOption("sim", "validate", validate));
    }

    private static void expectRoundTrip(Device device) {
        byte[] back = new byte[4];
        try (DeviceBuffer buffer = device.defaultStream().allocate(4)) {
            device.defaultStream().copy(new byte[] {1, 2, 3, 4}, buffer);
            device.defaultStream().fill(buffer.slice(1, 2), (byte) 9);
            device.defaultStream().copy(buffer, back);
        }
        assertThat(back).containsExactly(1, 9, 9, 4);
    }
}
