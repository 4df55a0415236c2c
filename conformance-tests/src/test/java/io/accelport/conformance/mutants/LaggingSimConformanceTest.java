package io.accelport.conformance.mutants;

import io.accelport.conformance.QuickConformance;
import io.accelport.spi.BackendProvider;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;

/** The mutants' sound parent through the public entry, where the second rank of a collective gets a real process. */
@Tag("slow")
class LaggingSimConformanceTest implements QuickConformance {
    @TempDir
    static Path folder;

    @Override
    public BackendProvider provider() {
        TestPlugin plugin = new TestPlugin();
        plugin.model.capacity(1 << 30).ipc(false);
        return plugin;
    }

    @Override
    public Map<String, String> options() {
        return Map.of("folder", folder.toString());
    }
}
