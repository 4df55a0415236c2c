package io.accelport.system.transport;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** The property {@code accelport.kills} makes it longer. */
@Tag("slow")
@EnabledOnOs(OS.LINUX)
class KilledPeersTest {
    @Test
    @Timeout(value = 2, unit = TimeUnit.HOURS)
    void peersThatAreKilledAtRandomMomentsLeakNoMemoryFileOrThread() throws Exception {
        try (Child survivor = Child.brief(Survivor.class, 0, Integer.getInteger("accelport.kills", 16))) {
            assertThat(survivor.finish(0)).contains("leaked []");
        }
    }
}
