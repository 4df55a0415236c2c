package io.accelport.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.accelport.plugin.sim.Call;
import io.accelport.plugin.sim.Simulator;
import io.accelport.registry.BackendState;
import io.accelport.spi.Backend;
import io.accelport.spi.BackendContext;
import io.accelport.spi.BackendInfo;
import io.accelport.spi.BackendProvider;
import io.accelport.spi.BadArgumentException;
import io.accelport.spi.ConfigParserHook;
import io.accelport.spi.DeviceType;
import io.accelport.spi.SettingKey;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class SettingsTest {
    private static final long MIB = 1 << 20;
    private static final ConfigParserHook PAGES = () -> List.of(SettingKey.choice("page_size", "", "1g", "2m"));

    private final Simulator simulator = Simulator.builder().configHook(PAGES).build();

    private Accelport open(String settings) {
        return Accelport.open(options ->
                options.onlyGivenProviders().provider(simulator.provider()).settings(settings));
    }

    @Test
    void aChangeReachesADeviceThatIsAlreadyInUse() {
        try (Accelport port = open("large_segment_size_mb:32")) {
            Device device = port.device("sim:0");
            device.defaultStream().allocate(2 * MIB).close();
            assertThat(simulator.bytesHeld()).isEqualTo(32 * MIB);
            port.settings().change("sim.large_segment_size_mb:64");
            device.memory().emptyCache();
            device.defaultStream().allocate(2 * MIB).close();
            assertThat(simulator.bytesHeld()).isEqualTo(64 * MIB);
            assertThat(port.settings().lastApplied()).isEqualTo("sim.large_segment_size_mb:64");
        }
    }

    @Test
    void badSettingsFailTheOpenBeforeAnyDriverIsLoaded() {
        assertThatThrownBy(() -> open("page_sise:1g"))
                .isInstanceOf(BadArgumentException.class)
                .hasMessageContainingAll("code, position 1", "Did you mean 'page_size'?");
        assertThat(simulator.calls(Call.OPEN)).isZero();
    }

    @Test
    void codeWinsOverTheSystemPropertyAndSaysSo() {
        System.setProperty("accelport.alloc.conf", "max_split_size_mb:64");
        try (Accelport port = open("max_split_size_mb:128")) {
            assertThat(port.settings().get(DeviceType.of("sim"), "max_split_size_mb"))
                    .hasToString("sim.max_split_size_mb:128 (code)");
            assertThat(port.settings().warnings()).anyMatch(text -> text.startsWith("accelport.alloc.conf is ignored"));
        } finally {
            System.clearProperty("accelport.alloc.conf");
        }
    }

    @Test
    void aBackendThatArrivesLaterReadsTheValueKeptForItAndSeesChanges() {
        Watched late = new Watched(Simulator.builder().type("late").build().provider(), new CompletableFuture<>());
        try (Accelport port = open("late.page_size:1g")) {
            port.install(late);
            port.device("late:0");
            assertThat(late.context().join().setting("page_size")).contains("1g");
            port.settings().change("page_size:2M");
            assertThat(late.context().join().setting("page_size")).contains("2m");
        }
    }

    @Test
    void aProviderWhoseHookNamesACommonKeyIsBrokenAndTheOthersServe() {
        Simulator greedy = Simulator.builder()
                .type("greedy")
                .configHook(() -> List.of(SettingKey.flag("expandable_segments", true)))
                .build();
        try (Accelport port = open("")) {
            port.install(greedy.provider());
            assertThat(port.backends())
                    .filteredOn(status -> status.state() == BackendState.BROKEN)
                    .singleElement()
                    .matches(status -> status.reason().contains("common key"));
            assertThat(port.device("sim:0").memory().freeBytes()).isPositive();
        }
    }

    @Test
    void aKeyThatABackendCannotHonourSaysSoOnceThatBackendIsOpen() {
        try (Accelport port = open("expandable_segments:True,backend:stitched")) {
            port.install(Simulator.builder()
                    .type("flat")
                    .virtualMemory(false)
                    .build()
                    .provider());
            port.install(Simulator.builder()
                    .type("once")
                    .mapsPageTwice(false)
                    .build()
                    .provider());
            List.of("sim", "flat", "once").forEach(port::device);
            assertThat(port.settings().warnings())
                    .filteredOn(text -> text.contains("position"))
                    .satisfiesExactly(
                            text -> assertThat(text).contains("expandable_segments has no effect on flat"),
                            text -> assertThat(text).contains("stitched has no effect on flat"),
                            text -> assertThat(text).contains("gives expandable segments on once"));
        }
    }

    private record Watched(BackendProvider real, CompletableFuture<BackendContext> context) implements BackendProvider {
        @Override
        public BackendInfo info() {
            return real.info();
        }

        @Override
        public Backend open(BackendContext given) {
            context.complete(given);
            return real.open(given);
        }

        @Override
        public ConfigParserHook configHook() {
            return PAGES;
        }
    }
}
