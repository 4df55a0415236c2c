package io.accelport.plugin.opencl;

import io.accelport.doubles.Prerequisites;
import io.accelport.spi.Backend;
import io.accelport.spi.BackendContext;
import java.util.List;
import java.util.Map;

/** The real driver that these tests run on. The build asks it for two devices. */
final class Pocl {
    static final String BINDINGS = "io.accelport.plugin.opencl.Pocl#bindings";

    private Pocl() {}

    static void require() {
        Prerequisites.pocl();
    }

    static List<String> bindings() {
        return Runtime.version().feature() >= 22 ? List.of("jna", "foreign") : List.of("jna");
    }

    static Backend open() {
        require();
        return new OpenClProvider().open(BackendContext.of(Map.of()));
    }
}
