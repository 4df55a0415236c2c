package io.accelport.vendortests;

import io.accelport.doubles.DriverDouble;
import io.accelport.doubles.Vendor;
import io.accelport.runtime.Accelport;
import io.accelport.runtime.Device;
import io.accelport.spi.BackendProvider;
import java.util.function.BiConsumer;

/** Names the plugin for the inherited tests. */
public interface PluginUnderTest {
    /** Returns whose double it runs on. */
    Vendor vendor();

    /** Returns a new provider. */
    BackendProvider provider();

    /** Opens it on a fresh fake driver. */
    default Rig rig() {
        return rig(DriverDouble.builder(vendor()));
    }

    /** Opens it on a fresh fake driver of this description. */
    default Rig rig(DriverDouble.Builder description) {
        return new Rig(description.build(), provider());
    }

    /** Runs a test on the second device of a fresh fake driver, through the runtime. The fake driver must end up clean. */
    default void onDevice(BiConsumer<DriverDouble, Device> test) {
        try (DriverDouble driver = DriverDouble.of(vendor())) {
            try (Accelport port = Accelport.open(options -> {
                options.onlyGivenProviders().provider(provider());
                driver.options().forEach((name, value) -> options.backendOption(vendor().type(), name, value));
            })) {
                test.accept(driver, port.device(vendor().type() + ":1"));
            }
            driver.assertClean();
        }
    }
}
