package io.accelport.runtime;

import io.accelport.allocator.Settings;
import io.accelport.registry.BackendEvent;
import io.accelport.registry.BackendStatus;
import io.accelport.registry.Departure;
import io.accelport.registry.Drain;
import io.accelport.registry.Installation;
import io.accelport.registry.internal.discovery.ScanResult;
import io.accelport.registry.internal.table.Candidate;
import io.accelport.registry.internal.table.Registry;
import io.accelport.runtime.internal.driver.BackendResources;
import io.accelport.runtime.internal.driver.HandleDescription;
import io.accelport.spi.BackendInfo;
import io.accelport.spi.BackendProvider;
import io.accelport.spi.BackendUnavailableException;
import io.accelport.spi.BadArgumentException;
import io.accelport.spi.DeviceId;
import io.accelport.spi.DeviceLostException;
import io.accelport.spi.DeviceType;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The way to every accelerator that has a plugin. All state hangs off an instance, and a process normally has one.
 *
 * <p>Opening it only finds providers. A backend's driver is loaded when its type is first needed, and a device is opened
 * by its first use.
 */
public final class Accelport implements AutoCloseable {
    private final SharedServices core;
    private final Registry<BackendResources> registry;
    private final Discovery discovery = new Discovery();
    private final Guards guards = new Guards();
    private final DeviceAssertions assertions =
            new DeviceAssertions(BackendOptions.isOnOutside("accelport.device.assertions"));
    private final DeviceTable devices;
    private final Shutdown shutdown;
    private final Reconfigurer reconfigurer;

    private Accelport(Options options) {
        core = new SharedServices(options);
        registry = new Registry<>(core, Discovery.describe(options));
        devices = new DeviceTable(registry, core.backendOptions(), guards, assertions);
        reconfigurer = new Reconfigurer(core, registry);
        shutdown = new Shutdown(core, registry, discovery, this::openHandles, options.leakListener);
    }

    /** Finds the providers on the class path and the module path. */
    public static Accelport open() {
        return open(new Options());
    }

    /**
     * Finds providers as the options say. One that cannot be loaded harms no other, and shows in {@link #backends}.
     *
     * @throws io.accelport.spi.BadArgumentException if an option is wrong, such as a plugin folder that does not exist
     */
    public static Accelport open(Consumer<? super Options> configure) {
        Options options = new Options();
        configure.accept(options);
        return open(options);
    }

    private static Accelport open(Options options) {
        Accelport port = new Accelport(options);
        try {
            port.discovery.run(options, port.registry);
            port.core.allocatorSettings().start(new SettingsRelay(port.core));
            port.discovery.startWatching();
            return port;
        } catch (Throwable e) {
            port.close();
            throw e;
        }
    }

    /**
     * Returns the device with an id such as {@code host:0}. It never falls back to another.
     *
     * @throws BackendUnavailableException if no backend of that type can be used; the message says why
     * @throws io.accelport.spi.BadArgumentException if the text is not an id, or the backend has no such device
     */
    public Device device(String id) {
        DeviceId parsed = DeviceId.parse(id);
        return device(parsed.type(), parsed.ordinal());
    }

    /** As {@link #device(String)}, and cheap enough for a hot path. */
    public Device device(DeviceType type, int ordinal) {
        return devices.get(type, ordinal);
    }

    /**
     * Returns device 0 of the usable backend with the highest rank, and warns of each better one that is installed
     * and does not work. A simulator is never picked.
     *
     * @throws BackendUnavailableException if there is none
     */
    public Device preferredDevice() {
        BackendInfo best = registry.openAll().stream()
                .map(backendResources -> backendResources.gate().info())
                .filter(info -> !info.onlyOnRequest())
                .min(Comparator.comparingInt(BackendInfo::rank)
                        .reversed()
                        .thenComparing(info -> info.type().name()))
                .orElseThrow(
                        () -> new BackendUnavailableException("No backend can be used. " + registry.whatWasSeen()));
        Device device = devices.byRealId(DeviceId.of(best.type(), 0));
        for (Candidate candidate : registry.candidates()) {
            BackendStatus status = candidate.status();
            if (!candidate.isUsable()
                    && status.info().map(info -> info.rank() > best.rank()).orElse(true)) {
                Logger log = LoggerFactory.getLogger(Accelport.class);
                if (candidate.isAbsent()) {
                    log.debug("Using {}, because {}", device, status);
                } else {
                    log.warn("Using {}, because {}", device, status);
                }
            }
        }
        return device;
    }

    /** Lists the devices of every active backend, by type name and ordinal. */
    public List<Device> devices() {
        List<Device> all = new ArrayList<>();
        registry.openAll().forEach(backendResources -> all.addAll(devices.allOf(backendResources)));
        return List.copyOf(all);
    }

    /**
     * Lists the devices of one type.
     *
     * @throws BackendUnavailableException if no backend of that type can be used
     */
    public List<Device> devices(DeviceType type) {
        return devices.all(type);
    }

    /** Returns the device of this thread's innermost {@link Guard}, if it has one. */
    public Optional<Device> currentDevice() {
        return Optional.ofNullable(guards.currentDevice());
    }

    /** Returns the switch for device-side assertions, and their failures. */
    public DeviceAssertions assertions() {
        return assertions;
    }

    /**
     * Returns the discovery report: what became of each provider, and why. It loads drivers and verifies new standbys, but
     * opens no device.
     */
    public List<BackendStatus> backends() {
        return registry.report();
    }

    /**
     * Installs a provider while the process runs. If its rank or version is above that of the active one of its type, it
     * is opened and self-tested, and then takes over. Otherwise it is only verified, and stands by. If it fails, nothing
     * changes and its status says why.
     */
    public Installation install(BackendProvider provider) {
        return install(provider, Registry.SOURCE_CODE);
    }

    /** As {@link #install(BackendProvider)}, naming where the provider came from for the report. */
    public Installation install(BackendProvider provider, String source) {
        return registry.installation(
                registry.install(ScanResult.of(provider, Objects.requireNonNull(source, "source"))));
    }

    /**
     * Rehearses a swap: opens a provider beside the active one, self-tests it on the devices in use or else on its first,
     * and closes it again. A provider that has failed before gets another chance. The active provider is left alone.
     *
     * @param provider a line of {@link #backends}, or an {@link Installation#status}
     * @return its new status, which is a standby's if it passed
     * @throws BadArgumentException if the provider has been removed
     * @since 0.2
     */
    public BackendStatus verify(BackendStatus provider) {
        return registry.verify(provider);
    }

    /**
     * Makes a provider the active one of its type, whatever its rank and version. Its predecessor stands by.
     *
     * @param provider a line of {@link #backends}, or an {@link Installation#status}
     * @return its new status
     * @throws BackendUnavailableException if it fails to open or fails its self-test, in which case nothing has changed
     * @throws BadArgumentException if the provider has been removed
     * @since 0.2
     */
    public BackendStatus promote(BackendStatus provider) {
        return registry.promote(provider);
    }

    /**
     * Swaps back to the provider that served a type before the active one. That is a standby, or else a private copy of
     * the jar or bundle that an update has replaced. If a successor is still being opened, this only cancels that swap.
     *
     * @return the status of the provider that serves now
     * @throws BadArgumentException if there is nothing to go back to, as after {@link Installation#replaceWith} of a
     *     provider that came from code
     * @throws BackendUnavailableException if the earlier provider fails, in which case nothing has changed
     * @since 0.2
     */
    public BackendStatus rollBack(DeviceType type) {
        return registry.rollBack(type);
    }

    /**
     * Lists the backends that wait for a successor or drain, and for each type the latest whose handles were revoked.
     *
     * @since 0.2
     */
    public List<Departure> departures() {
        return registry.departures();
    }

    /**
     * Changes settings, plugins' options and timeouts together, wholly or not at all. Each call replaces the one before:
     * what it leaves out goes back to the value that Accelport was opened with. If its settings differ from those of the
     * call before, they also undo every {@link Settings#change}.
     *
     * @throws BadArgumentException if a value is wrong, or an open backend cannot take its new options
     * @since 0.2
     */
    public void reconfigure(Consumer<? super Reconfiguration> configure) {
        Reconfiguration next = new Reconfiguration();
        configure.accept(next);
        reconfigurer.apply(next.copy());
    }

    /** Returns the allocator's settings, to read each value with its source or to change them. */
    public Settings settings() {
        return core.allocatorSettings();
    }

    /** Lists the backends that were replaced or removed, and still have open handles. */
    public List<Drain> drains() {
        return registry.drains();
    }

    /** Lists the buffers, streams and other handles that are open now. */
    public List<OpenHandle> openHandles() {
        List<OpenHandle> open = new ArrayList<>();
        for (BackendResources backendResources : core.liveResources()) {
            for (HandleDescription description : backendResources.handleDescriptions()) {
                open.add(new OpenHandle(description));
            }
        }
        return List.copyOf(open);
    }

    /**
     * Lists a monitor for each device of each backend that is active or draining. It loads no driver, so a backend shows
     * only once something else has needed it, which {@link #onBackendEvent} tells.
     */
    public List<DeviceMonitor> monitors() {
        return core.liveResources().stream().flatMap(DeviceMonitor::allOf).toList();
    }

    /**
     * Starts to record a timeline of all devices, which keeps the latest 100,000 calls. The caller closes it.
     *
     * @throws BadArgumentException if another timeline is open
     * @since 0.2
     */
    public Timeline recordTimeline() {
        return recordTimeline(Timeline.DEFAULT_CAPACITY);
    }

    /**
     * As {@link #recordTimeline()}, and keeps the latest {@code capacity} calls.
     *
     * @since 0.2
     */
    public Timeline recordTimeline(int capacity) {
        if (capacity < 1) {
            throw new BadArgumentException("A timeline must keep at least 1 call, but was given " + capacity + ".");
        }
        return new Timeline(core.tracer().start(capacity));
    }

    /** Tells a listener, in order and on another thread, when a backend arrives, is swapped or departs. */
    public Registration onBackendEvent(Consumer<? super BackendEvent> listener) {
        return core.backendListeners().add(listener);
    }

    /** Tells a listener, on another thread and once for each device, when a device is lost. */
    public Registration onDeviceLost(BiConsumer<? super Device, ? super DeviceLostException> listener) {
        Objects.requireNonNull(listener, "listener");
        return core.lossListeners().add((id, failure) -> listener.accept(devices.byRealId(id), failure));
    }

    /**
     * Runs an action when this instance starts to close, before leaks are reported and before any backend closes, or at
     * once if it has started to. A library uses it to end its own waits and to give its handles back. The action runs on
     * the closing thread, which waits for it.
     *
     * @since 0.2
     */
    public Registration onClose(Runnable action) {
        return shutdown.first(Objects.requireNonNull(action, "action"));
    }

    /**
     * Waits for queued work, reports the handles that are still open as leaks, releases everything and closes every
     * backend. Listeners and release actions have run when it returns, unless one of them takes over ten seconds. That
     * holds for every caller, also an interrupted or a concurrent one. A call that races with it throws {@link
     * io.accelport.spi.BackendGoneException}.
     */
    @Override
    public void close() {
        shutdown.close(Shutdown.NO_TIMEOUT);
    }

    /**
     * As {@link #close()}, but abandons what has not finished in time, and logs what that is. Futures then fail, new calls
     * throw, and every call of {@code close} returns. Memory that the unfinished work may touch is released, and its owners
     * are told, only if that work ends later. A thread that is blocked inside the driver stays there until then.
     *
     * @return false if anything was abandoned
     * @since 0.2
     */
    public boolean close(Duration timeout) {
        if (timeout.isNegative()) {
            throw new BadArgumentException("The time to close in cannot be negative, but was " + timeout + ".");
        }
        return shutdown.close(TimeUnit.NANOSECONDS.convert(timeout));
    }
}
