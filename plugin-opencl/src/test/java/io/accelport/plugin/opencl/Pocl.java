package io.accelport.plugin.opencl;

import io.accelport.doubles.Prerequisites;
import io.accelport.spi.Backend;
import io.accelport.spi.BackendContext;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The real driver that these tests run on. The build asks it for two devices. */
final class Pocl {
    static final String BINDINGS = "io.accelport.plugin.opencl.Pocl#bindings";

    private Pocl() {}

    static void require() {
        Prerequisites.require(
                Optional.of(Path.of("/etc/OpenCL/vendors/pocl.icd")).filter(Files::exists),
                "PoCL (Debian's pocl-opencl-icd)");
    }

    static List<String> bindings() {
        return Runtime.version().feature() >= 22 ? List.of("jna", "foreign") : List.of("jna");
    }

    static Backend open() {
        require();
        return new OpenClProvider().open(BackendContext.of(Map.of()));
    }
}
