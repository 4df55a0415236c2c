package io.accelport.system.vendors;

import io.accelport.doubles.DriverDouble;
import io.accelport.doubles.Vendor;
import io.accelport.runtime.Accelport;
import io.accelport.runtime.Device;
import io.accelport.runtime.Options;
import java.util.List;
import java.util.stream.Stream;

/** A vendor's plugin on one native binding. */
record Plugin(Vendor vendor, String binding) {
    /** For {@code @MethodSource}. */
    static final String ALL = "io.accelport.system.vendors.Plugin#all";

    static final String BINDINGS = "io.accelport.system.vendors.Plugin#bindings";

    /** Those that this JVM has; CI runs on one with both. */
    static List<String> bindings() {
        return Runtime.version().feature() >= 22 ? List.of("jna", "foreign") : List.of("jna");
    }

    static Stream<Plugin> all() {
        return Stream.of(Vendor.values())
                .flatMap(vendor -> bindings().stream().map(binding -> new Plugin(vendor, binding)));
    }

    Accelport open(DriverDouble driver) {
        return Accelport.open(options -> configure(options, driver));
    }

    Options configure(Options options, DriverDouble driver) {
        return options.backendOption(vendor.type(), "library", driver.library().toString())
                .backendOption(vendor.type(), "binding", binding);
    }

    Device device(Accelport port, int ordinal) {
        return port.device(vendor.type() + ":" + ordinal);
    }

    @Override
    public String toString() {
        return vendor.type() + " on " + binding;
    }
}
