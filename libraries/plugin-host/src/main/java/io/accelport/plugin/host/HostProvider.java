package io.accelport.plugin.host;

import com.google.auto.service.AutoService;
import io.accelport.spi.Backend;
import io.accelport.spi.BackendContext;
import io.accelport.spi.BackendInfo;
import io.accelport.spi.BackendProvider;
import io.accelport.spi.BackendUnavailableException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;

/** Provides the type {@code host}. The option {@code devices} sets how many there are; they share the machine's memory. */
@AutoService(BackendProvider.class)
public final class HostProvider implements BackendProvider {
    private static final int RANK = -100;
    private static final int MOST_DEVICES = 1024;

    private final BackendInfo info = BackendInfo.builder(SPI_VERSION, "host")
            .name("Host CPU")
            .version(builtVersion())
            .rank(RANK)
            .build();

    /** Creates the provider. */
    public HostProvider() {}

    @Override
    public BackendInfo info() {
        return info;
    }

    @Override
    public Backend open(BackendContext context) {
        WorkerClasses.load();
        return new HostBackend(
                context,
                context.predecessorState(Machine.DOMAIN)
                        .map(Machine::new)
                        .orElseGet(() -> Machine.create(deviceCount(context), PhysicalMemory.totalBytes())));
    }

    private static int deviceCount(BackendContext context) {
        String text = context.option("devices").orElse("").strip();
        String complaint = "The host backend's option 'devices' is '" + text + "': set it to a whole number from 1 to "
                + MOST_DEVICES + ".";
        try {
            int count = text.isEmpty() ? 1 : Integer.parseInt(text);
            if (count < 1 || count > MOST_DEVICES) {
                throw new BackendUnavailableException(complaint);
            }
            return count;
        } catch (NumberFormatException e) {
            throw new BackendUnavailableException(complaint, e);
        }
    }

    /** A jar that was repackaged without the resource still works, as the oldest version. */
    private static String builtVersion() {
        try (InputStream text = HostProvider.class.getResourceAsStream("version.txt")) {
            return text == null ? "0" : new String(text.readAllBytes(), StandardCharsets.UTF_8).strip();
        } catch (IOException e) {
            return "0";
        }
    }
}
