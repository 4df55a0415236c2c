package io.accelport.plugin.sim;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.accelport.spi.Backend;
import io.accelport.spi.BackendContext;
import io.accelport.spi.BackendProvider;
import io.accelport.spi.BackendUnavailableException;
import io.accelport.spi.Handover;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceLoader;
import org.junit.jupiter.api.Test;

class SimProviderTest {
    private final BackendProvider provider =
            ServiceLoader.load(BackendProvider.class).findFirst().orElseThrow();

    @Test
    void isFoundButNeverPickedUnasked() {
        assertThat(provider.info().onlyOnRequest()).isTrue();
        Backend backend = provider.open(BackendContext.of(Map.of("devices", " 3", "capacity", "80 GiB")));
        assertThat(backend.devices().count()).isEqualTo(3);
        assertThat(backend.devices().properties(2).totalBytes()).isEqualTo(80L << 30);
    }

    @Test
    void aBadOptionIsNamed() {
        assertThatThrownBy(() -> provider.open(BackendContext.of(Map.of("capacity", "lots"))))
                .isInstanceOf(BackendUnavailableException.class)
                .hasMessageContaining("'capacity'");
    }

    @Test
    void aSuccessorAdoptsLiveMemory() {
        Backend old = provider.open(BackendContext.of(Map.of()));
        old.devices().bind(0);
        long address = old.memory().allocate(0, 64);
        Handover handover = old.capability(Handover.class).orElseThrow();
        Backend successor = new SimProvider().open(new BackendContext() {
            @Override
            public Optional<String> option(String name) {
                return Optional.empty();
            }

            @Override
            public Optional<Map<String, Object>> predecessorState(String domain) {
                return Optional.of(handover.state()).filter(state -> domain.equals(handover.domain()));
            }
        });
        handover.detach();
        successor.memory().free(0, address, 64);
        assertThat(successor.memory().freeBytes(0)).isEqualTo(1L << 30);
    }
}
