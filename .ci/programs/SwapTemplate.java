import io.accelport.osgi.EmbeddedFelix;
import io.accelport.registry.BackendEvent;
import io.accelport.runtime.Accelport;
import io.accelport.runtime.DeviceBuffer;
import io.accelport.runtime.DeviceStream;
import java.io.InputStream;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Arrays;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.osgi.framework.Bundle;

/** Swaps the plugin in a jar of type "acme" for a copy, in a watched folder and in Felix, under a live buffer. */
final class SwapTemplate {
    private interface Swap {
        void run() throws Exception;
    }

    public static void main(String[] args) throws Exception {
        Path first = Path.of(args[0]);
        Path work = Files.createTempDirectory(Path.of(""), "swap");
        Path second = Files.copy(first, work.resolve("second.jar"));
        try (FileSystem jar = FileSystems.newFileSystem(second)) {
            Files.writeString(jar.getPath("rebuilt.txt"), "A jar with the same bytes is no update.");
        }

        Path plugins = Files.createDirectory(work.resolve("plugins"));
        Path active = Files.copy(first, plugins.resolve("acme.jar"));
        try (Accelport port = Accelport.open(options -> options.watchPluginFolder(plugins))) {
            keepsItsBytes(port, () -> Files.copy(second, active, StandardCopyOption.REPLACE_EXISTING));
        }
        try (Accelport port = Accelport.open();
                EmbeddedFelix felix = EmbeddedFelix.start(port, work.resolve("felix"));
                InputStream update = Files.newInputStream(second)) {
            Bundle bundle = felix.install(first);
            keepsItsBytes(port, () -> bundle.update(update));
        }
    }

    private static void keepsItsBytes(Accelport port, Swap swap) throws Exception {
        CountDownLatch handedOver = new CountDownLatch(1);
        port.onBackendEvent(event -> {
            if (event.kind() == BackendEvent.Kind.HANDED_OVER) {
                handedOver.countDown();
            }
        });
        DeviceStream stream = port.device("acme:0").defaultStream();
        int[] values = {1, 2, 3};
        try (DeviceBuffer buffer = stream.upload(values)) {
            swap.run();
            if (!handedOver.await(60, TimeUnit.SECONDS)) {
                throw new AssertionError("No handover: " + port.backends());
            }
            if (!Arrays.equals(stream.downloadInts(buffer), values)) {
                throw new AssertionError("The buffer has changed.");
            }
        }
    }
}
