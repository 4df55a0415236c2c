package io.accelport.plugin.sim;

import io.accelport.spi.Backend;
import io.accelport.spi.BackendContext;
import io.accelport.spi.BackendInfo;
import io.accelport.spi.BackendProvider;
import io.accelport.spi.ConfigParserHook;
import java.util.Map;

/** One version of the plugin for a simulator's driver. Like a native driver, that holds all the state itself. */
record DriverProvider(Driver driver, String version) implements BackendProvider {
    @Override
    public BackendInfo info() {
        return driver.model.info(version);
    }

    @Override
    public Backend open(BackendContext context) {
        String domain = "simulator " + driver.identity;
        return new SimBackend(
                driver, domain, context.predecessorState(domain).orElse(Map.of("driver", driver.identity)));
    }

    @Override
    public ConfigParserHook configHook() {
        return driver.model.configHook();
    }

    @Override
    public String toString() {
        return info().toString();
    }
}
