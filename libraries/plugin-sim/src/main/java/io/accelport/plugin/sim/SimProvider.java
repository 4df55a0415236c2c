package io.accelport.plugin.sim;

import com.google.auto.service.AutoService;
import io.accelport.spi.Backend;
import io.accelport.spi.BackendContext;
import io.accelport.spi.BackendInfo;
import io.accelport.spi.BackendProvider;
import io.accelport.spi.BackendUnavailableException;
import io.accelport.spi.BadArgumentException;
import java.util.Collections;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.WeakHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The simulator as discovery finds it: type {@code sim}, with the options {@code devices} and {@code capacity} (in bytes,
 * or as in {@code 80GiB}). Each backend gets a driver of its own. Its rank is below that of a {@link Simulator}'s
 * provider, which a test uses when it needs the controls.
 */
@AutoService(BackendProvider.class)
public final class SimProvider implements BackendProvider {
    private static final int RANK = -1000;
    private static final String SIZE = "(\\d+) *(?:([kmgtp])(?:ib)?|b)?";

    /** A driver is made of this plugin's classes, so only a successor from the same class loader can adopt it. */
    private static final String DOMAIN = "simulator " + Long.toHexString(new Random().nextLong());

    private static final String TICKET = "driver";
    private static final Map<Object, Driver> DRIVERS_BY_TICKET = Collections.synchronizedMap(new WeakHashMap<>());

    /** Creates the provider. */
    public SimProvider() {}

    @Override
    public BackendInfo info() {
        // Written out, so that discovery loads none of the simulator's classes.
        return BackendInfo.builder(SPI_VERSION, "sim")
                .name("Simulator")
                .version("1")
                .rank(RANK)
                .onlyOnRequest()
                .build();
    }

    @Override
    public Backend open(BackendContext context) {
        Map<String, Object> state = context.predecessorState(DOMAIN).orElseGet(() -> Map.of(TICKET, new Object()));
        Driver driver = DRIVERS_BY_TICKET.computeIfAbsent(state.get(TICKET), ticket -> new Driver(model(context)));
        return new SimBackend(driver, DOMAIN, state);
    }

    private static Model model(BackendContext context) {
        // With a driver for each backend, there is nobody to share memory with.
        Simulator.Builder builder = Simulator.builder().ipc(false);
        try {
            context.option("devices").ifPresent(text -> builder.devices(count(text)));
            context.option("capacity").ifPresent(text -> builder.capacity(size(text)));
        } catch (BadArgumentException e) {
            throw new BackendUnavailableException(String.valueOf(e.getMessage()), e);
        }
        return builder.model();
    }

    private static int count(String text) {
        try {
            return Integer.parseInt(text.strip());
        } catch (NumberFormatException e) {
            throw new BadArgumentException("The option 'devices' takes a whole number, but is '" + text + "'.", e);
        }
    }

    private static long size(String text) {
        Matcher size = Pattern.compile(SIZE).matcher(text.strip().toLowerCase(Locale.ROOT));
        String complaint = "The option 'capacity' takes bytes or a size such as 80GiB, but is '" + text + "'.";
        if (!size.matches()) {
            throw new BadArgumentException(complaint);
        }
        int shift = size.group(2) == null ? 0 : 10 * ("kmgtp".indexOf(size.group(2)) + 1);
        try {
            return Math.multiplyExact(Long.parseLong(size.group(1)), 1L << shift);
        } catch (NumberFormatException | ArithmeticException e) {
            throw new BadArgumentException(complaint, e);
        }
    }
}
