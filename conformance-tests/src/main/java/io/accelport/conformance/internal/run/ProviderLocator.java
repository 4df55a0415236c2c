package io.accelport.conformance.internal.run;

import io.accelport.spi.BackendProvider;
import java.util.List;

/** Finds the provider under test again in a child JVM, which makes the locator with its constructor of no arguments. */
public interface ProviderLocator {
    BackendProvider locate(List<String> arguments) throws ReflectiveOperationException;
}
