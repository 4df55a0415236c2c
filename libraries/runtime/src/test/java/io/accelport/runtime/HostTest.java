package io.accelport.runtime;

import io.accelport.spi.kernel.JavaKernel;
import io.accelport.spi.kernel.KernelImage;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;

/** Opens Accelport on two host devices. */
abstract class HostTest {
    final Accelport port = Accelport.open(
            options -> options.backendOption("host", "devices", "2").onLeak(leak -> {}));
    final Device device = port.device("host:0");
    final DeviceStream stream = device.newStream();

    KernelModule moduleOf(JavaKernel kernel) {
        return device.loadModule(KernelImage.ofJava(Map.of("work", kernel)));
    }

    @AfterEach
    void close() {
        port.close();
    }
}
