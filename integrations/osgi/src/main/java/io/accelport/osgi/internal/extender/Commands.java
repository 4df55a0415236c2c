package io.accelport.osgi.internal.extender;

import io.accelport.registry.BackendState;
import io.accelport.registry.BackendStatus;
import io.accelport.registry.Departure;
import io.accelport.registry.Drain;
import io.accelport.runtime.Accelport;
import io.accelport.runtime.Device;
import io.accelport.runtime.DeviceMemory;
import io.accelport.runtime.OpenHandle;
import io.accelport.spi.AccelportException;
import io.accelport.spi.BadArgumentException;
import io.accelport.spi.ByteSizes;
import io.accelport.spi.DeviceType;
import io.accelport.spi.DriverException;
import io.accelport.spi.internal.Printable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.felix.service.command.Descriptor;

/** The Gogo commands in the scope {@code accelport}. The shell calls them by reflection. */
public final class Commands {
    private static final String BACKENDS =
            "accelport:backends - Lists each provider with its state, and each backend that is waiting, draining or revoked.";
    private static final String HOLDERS = "accelport:holders - Counts the open handles by device and kind.";
    private static final String VERIFY = "accelport:verify BUNDLE_ID|TYPE - Opens and self-tests a bundle's providers,"
            + " or every provider of a type that is not active. The active backend serves on.";
    private static final String PROMOTE =
            "accelport:promote BUNDLE_ID|TYPE - Makes a bundle's provider, or a type's best"
                    + " standby, the active provider if it passes its self-test.";
    private static final String ROLLBACK = "accelport:rollback TYPE - Goes back to the provider that served before the"
            + " last swap, or cancels a swap that is under way.";
    private static final String DRAIN = "accelport:drain TYPE [SECONDS] - Takes the active provider out of service,"
            + " waits for its handles to close, and names those that are still open.";
    private static final String REVOKE = "accelport:revoke TYPE - Ends the handles that keep a draining backend open.";
    private static final String EMPTYCACHE = "accelport:emptycache DEVICE - Gives a device's cached memory back.";
    private static final String CONFIGURATION =
            "accelport:configuration - Shows the configuration that is in force, and why the latest was refused if it was.";
    private static final String ARGUMENTS = "The arguments above, or --help.";

    /** The first word of each names its command. */
    static final List<String> HELP =
            List.of(BACKENDS, HOLDERS, VERIFY, PROMOTE, ROLLBACK, DRAIN, REVOKE, EMPTYCACHE, CONFIGURATION);

    static final Map<String, Object> SERVICE_PROPERTIES = Map.of(
            "osgi.command.scope",
            "accelport",
            "osgi.command.function",
            HELP.stream().map(Commands::nameIn).toArray(String[]::new));

    private final Accelport port;
    private final Extender extender;
    private final Configurator configurator;

    private interface Body {
        List<String> run() throws InterruptedException;
    }

    Commands(Accelport port, Extender extender, Configurator configurator) {
        this.port = port;
        this.extender = extender;
        this.configurator = configurator;
    }

    static String nameIn(String help) {
        return help.substring(help.indexOf(':') + 1, help.indexOf(' '));
    }

    @Descriptor(BACKENDS)
    public String backends(@Descriptor(ARGUMENTS) String... words) {
        return run(BACKENDS, words, 0, 0, () -> {
            List<String> lines = new ArrayList<>();
            port.backends().stream().map(BackendStatus::toString).forEach(lines::add);
            port.departures().forEach(departure -> lines.add(departure.description() + " " + advice(departure)));
            return orElse(lines, "No provider is installed.");
        });
    }

    private static String advice(Departure departure) {
        DeviceType type = departure.backend().type();
        return switch (departure.phase()) {
            case WAITING ->
                "To keep its handles, start or update a bundle of the type " + type
                        + ". To end it, run: accelport:drain " + type;
            case DRAINING -> "To wait, run: accelport:drain " + type + ". To end it now: accelport:revoke " + type;
            case REVOKED -> "The application must allocate again. To see its handles now, run: accelport:holders";
        };
    }

    @Descriptor(HOLDERS)
    public String holders(@Descriptor(ARGUMENTS) String... words) {
        return run(HOLDERS, words, 0, 0, () -> {
            Map<String, LongSummaryStatistics> groups = port.openHandles().stream()
                    .collect(Collectors.groupingBy(
                            Commands::groupOf, TreeMap::new, Collectors.summarizingLong(OpenHandle::bytes)));
            List<String> lines = new ArrayList<>();
            groups.forEach((group, sizes) -> lines.add(group + ": " + sizes.getCount()
                    + (sizes.getSum() == 0 ? "" : ", " + ByteSizes.format(sizes.getSum()))));
            return orElse(lines, "No handle is open.");
        });
    }

    @Descriptor(VERIFY)
    public String verify(@Descriptor(ARGUMENTS) String... words) {
        return run(
                VERIFY,
                words,
                1,
                1,
                () -> providersNamed(words[0]).stream()
                        .map(provider -> port.verify(provider).toString())
                        .toList());
    }

    @Descriptor(PROMOTE)
    public String promote(@Descriptor(ARGUMENTS) String... words) {
        return run(PROMOTE, words, 1, 1, () -> {
            List<BackendStatus> named = providersNamed(words[0]);
            return (isNumber(words[0]) ? named : List.of(bestOf(named)))
                    .stream().map(provider -> port.promote(provider).toString()).toList();
        });
    }

    private static BackendStatus bestOf(List<BackendStatus> providers) {
        return providers.stream()
                .filter(it -> it.state() == BackendState.STANDBY)
                .findFirst()
                .orElse(providers.get(0));
    }

    private List<BackendStatus> providersNamed(String word) {
        List<BackendStatus> named = isNumber(word)
                ? extender.providersOf(Long.parseLong(word))
                : port.backends().stream()
                        .filter(it -> it.state() != BackendState.ACTIVE)
                        .filter(it -> it.info().map(info -> info.type().name()).equals(Optional.of(word)))
                        .toList();
        if (named.isEmpty()) {
            throw new BadArgumentException((isNumber(word)
                            ? "No started bundle " + word + " has a provider."
                            : "The type '" + Printable.line(word) + "' has no standby.")
                    + " See accelport:backends.");
        }
        return named;
    }

    private static boolean isNumber(String word) {
        return word.matches("\\d{1,9}");
    }

    @Descriptor(ROLLBACK)
    public String rollback(@Descriptor(ARGUMENTS) String... words) {
        return run(
                ROLLBACK,
                words,
                1,
                1,
                () -> List.of(port.rollBack(DeviceType.of(words[0])).toString()));
    }

    /** If the type is draining already, it only waits. */
    @Descriptor(DRAIN)
    public String drain(@Descriptor(ARGUMENTS) String... words) {
        return run(DRAIN, words, 1, 2, () -> {
            String type = words[0];
            if (words.length == 2 && !isNumber(words[1])) {
                throw new BadArgumentException("SECONDS must be a whole number. Usage: " + DRAIN);
            }
            Duration timeout =
                    words.length == 2 ? Duration.ofSeconds(Long.parseLong(words[1])) : extender.drainTimeout();
            if (drainsOf(type).isEmpty()) {
                extender.activeOf(type)
                        .orElseThrow(() -> new BadArgumentException(
                                "No bundle serves the type '" + Printable.line(type) + "'. See accelport:backends."))
                        .uninstall();
            }
            List<String> lines = new ArrayList<>();
            for (Drain drain : drainsOf(type)) {
                if (!drain.await(timeout)) {
                    lines.add(drain.backend() + " is still draining. " + describe(drain));
                    lines.add("Run accelport:drain again to go on waiting, or accelport:revoke to end these handles.");
                }
            }
            return orElse(lines, "The backend is out of service, and its bundle can be stopped.");
        });
    }

    @Descriptor(REVOKE)
    public String revoke(@Descriptor(ARGUMENTS) String... words) {
        return run(REVOKE, words, 1, 1, () -> {
            List<String> lines = new ArrayList<>();
            for (Drain drain : drainsOf(words[0])) {
                lines.add("Revoked " + drain.backend() + ". " + describe(drain));
                drain.revoke();
            }
            return orElse(lines, "No backend of the type '" + words[0] + "' is draining.");
        });
    }

    @Descriptor(EMPTYCACHE)
    public String emptycache(@Descriptor(ARGUMENTS) String... words) {
        return run(EMPTYCACHE, words, 1, 1, () -> {
            Device device = port.device(words[0]);
            DeviceMemory memory = device.memory();
            long before = memory.stats().reservedBytes().current();
            memory.emptyCache();
            memory.emptyHostCache();
            long after = memory.stats().reservedBytes().current();
            return List.of(
                    device + " held " + ByteSizes.format(before) + ", and now holds " + ByteSizes.format(after) + ".");
        });
    }

    @Descriptor(CONFIGURATION)
    public String configuration(@Descriptor(ARGUMENTS) String... words) {
        return run(CONFIGURATION, words, 0, 0, configurator::describe);
    }

    /** A plugin's own words must not steer the terminal, in an answer or in an error. */
    private static String run(String help, String[] words, int fewest, int most, Body body) {
        if (List.of(words).contains("--help")) {
            // Karaf's own help command shows what this prints, and ignores the result.
            System.out.println(help);
            return "";
        }
        if (words.length < fewest || words.length > most) {
            throw new BadArgumentException("Usage: " + help);
        }
        try {
            return body.run().stream().map(Printable::line).collect(Collectors.joining("\n"));
        } catch (AccelportException e) {
            String message = String.valueOf(e.getMessage());
            throw message.equals(Printable.line(message)) ? e : new DriverException(Printable.line(message));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return "Interrupted. See accelport:backends.";
        }
    }

    private List<Drain> drainsOf(String type) {
        return port.drains().stream()
                .filter(drain -> drain.backend().type().name().equals(type))
                .toList();
    }

    private static String groupOf(OpenHandle handle) {
        return handle.device() + " " + handle.kind()
                + (handle.site().isEmpty() ? "" : " from " + handle.site().get(0));
    }

    private static String describe(Drain drain) {
        return "Open handles: " + String.join("; ", drain.blockers()) + ".";
    }

    private static List<String> orElse(List<String> lines, String ifNone) {
        return lines.isEmpty() ? List.of(ifNone) : lines;
    }
}
