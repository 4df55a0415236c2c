package io.accelport.vendortests;

import io.accelport.doubles.DriverDouble;
import io.accelport.doubles.Vendor;
import io.accelport.spi.BackendProvider;

/** Names the plugin for the inherited tests. */
public interface PluginUnderTest {
    /** Returns whose double it runs on. */
    Vendor vendor();

    /** Returns a new provider. */
    BackendProvider provider();

    /** Opens it on a fresh double. */
    default Rig rig() {
        return rig(DriverDouble.builder(vendor()));
    }

    /** Opens it on a fresh double of this description. */
    default Rig rig(DriverDouble.Builder description) {
        return new Rig(description.build(), provider());
    }
}
