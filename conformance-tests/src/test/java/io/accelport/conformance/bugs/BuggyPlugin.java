package io.accelport.conformance.bugs;

import io.accelport.conformance.internal.run.ProviderLocator;
import io.accelport.plugin.host.HostProvider;
import io.accelport.plugin.sim.SimProvider;
import io.accelport.spi.Backend;
import io.accelport.spi.BackendContext;
import io.accelport.spi.BackendInfo;
import io.accelport.spi.BackendProvider;
import java.lang.reflect.Constructor;
import java.util.List;
import java.util.Map;

/** The plugin whose backends are of one subclass of {@link SoundDriver}, over two devices of the host or the simulator. */
public final class BuggyPlugin implements BackendProvider {
    private final Constructor<? extends SoundDriver> constructor;

    /** Finds the plugin in another JVM, given the name of its driver's class. */
    public static final class Locator implements ProviderLocator {
        @Override
        public BackendProvider locate(List<String> arguments) throws ClassNotFoundException {
            return new BuggyPlugin(Class.forName(arguments.get(0)).asSubclass(SoundDriver.class));
        }
    }

    public BuggyPlugin(Class<? extends SoundDriver> driver) {
        try {
            constructor = driver.getDeclaredConstructor(Backend.class);
        } catch (NoSuchMethodException e) {
            throw new IllegalArgumentException(driver + " needs a constructor that takes a Backend.", e);
        }
        constructor.setAccessible(true);
    }

    @Override
    public BackendInfo info() {
        return BackendInfo.builder(SPI_VERSION, "buggy").version("1").build();
    }

    @Override
    public Backend open(BackendContext context) {
        try {
            BackendProvider real = context.option("simulated").isPresent() ? new SimProvider() : new HostProvider();
            return constructor.newInstance(real.open(BackendContext.of(Map.of("devices", "2"))));
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("Cannot make " + constructor.getName(), e);
        }
    }
}
