package io.accelport.system.vendors;

import io.accelport.doubles.DriverDouble;
import io.accelport.doubles.Vendor;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** One double of each vendor, so that a single run of the command line covers them all. */
final class AllDoubles implements AutoCloseable {
    private final List<DriverDouble> doubles;

    AllDoubles(UnaryOperator<DriverDouble.Builder> variant) {
        doubles = Stream.of(Vendor.values())
                .map(vendor -> variant.apply(DriverDouble.builder(vendor)).build())
                .toList();
    }

    CheckRun servedTo(CheckRun check) {
        doubles.forEach(driver -> check.library(driver.vendor(), driver.library()));
        return check;
    }

    @Override
    public void close() {
        doubles.forEach(DriverDouble::close);
    }
}
