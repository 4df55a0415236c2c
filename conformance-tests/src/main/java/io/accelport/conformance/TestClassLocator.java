package io.accelport.conformance;

import io.accelport.conformance.internal.run.ProviderLocator;
import io.accelport.spi.BackendProvider;
import java.lang.reflect.Constructor;
import java.util.List;

/** Makes the provider in a second process, given the names of the test class and the provider's class. */
final class TestClassLocator implements ProviderLocator {
    @Override
    public BackendProvider locate(List<String> arguments) throws ReflectiveOperationException {
        try {
            return create(arguments.get(0), BackendConformance.class).provider();
        } catch (ReflectiveOperationException | RuntimeException | LinkageError e) {
            // The test class may need JUnit to set it up, but a service always has a plain constructor.
            try {
                return create(arguments.get(1), BackendProvider.class);
            } catch (ReflectiveOperationException later) {
                e.addSuppressed(later);
                throw e;
            }
        }
    }

    private static <T> T create(String name, Class<T> type) throws ReflectiveOperationException {
        Constructor<? extends T> constructor =
                Class.forName(name).asSubclass(type).getDeclaredConstructor();
        constructor.setAccessible(true);
        return constructor.newInstance();
    }
}
