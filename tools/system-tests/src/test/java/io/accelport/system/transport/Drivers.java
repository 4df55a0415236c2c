package io.accelport.system.transport;

import io.accelport.doubles.DriverDouble;
import io.accelport.doubles.Vendor;
import io.accelport.runtime.Accelport;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A fake driver of each vendor with four devices, for this process and its children. */
final class Drivers implements AutoCloseable {
    static final List<String> TYPES = List.of("cuda", "hip", "bang", "npu");

    final List<DriverDouble> all = Stream.of(Vendor.values())
            .map(vendor -> DriverDouble.builder(vendor).devices(4).build())
            .toList();

    Map<String, String> environment() {
        Map<String, String> environment = new HashMap<>();
        all.forEach(driver -> environment.putAll(driver.environment()));
        return environment;
    }

    Accelport open() {
        return Accelport.open(options -> all.forEach(driver -> options.backendOption(
                driver.vendor().type(), "library", driver.library().toString())));
    }

    @Override
    public void close() {
        all.forEach(DriverDouble::close);
    }
}
