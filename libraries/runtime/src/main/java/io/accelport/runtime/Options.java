package io.accelport.runtime;

import io.accelport.spi.BackendProvider;
import io.accelport.spi.BadArgumentException;
import io.accelport.spi.DeviceType;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What {@link Accelport#open(Consumer)} can be told. It is for one thread, and has no effect once that has returned. */
public final class Options {
    final List<ClassLoader> classLoaders = new ArrayList<>();
    final Set<Path> pluginFolders = new LinkedHashSet<>();
    final Set<Path> watchedFolders = new LinkedHashSet<>();
    final List<BackendProvider> providers = new ArrayList<>();
    final Map<String, String> backendOptions = new HashMap<>();
    final Map<DeviceType, DeviceType> aliases = new HashMap<>();
    boolean searchesDefaultLoaders = true;
    boolean tracksAllocationSites;
    long workspaceBytes = 64L << 20;
    long hostBudget = Long.MAX_VALUE;
    long hostCacheLimit = 512L << 20;
    Duration successorTimeout = Duration.ofSeconds(10);
    Duration openTimeout = Duration.ofSeconds(10);

    @Nullable
    Consumer<? super OpenHandle> leakListener;

    @Nullable
    String settings;

    @Nullable
    Executor callbackExecutor;

    Duration waitReportPeriod = Duration.ofSeconds(10);

    Options() {}

    /**
     * Looks for providers in this class loader, and in any others given here, in place of the thread's context loader and
     * Accelport's own.
     */
    public Options classLoader(ClassLoader loader) {
        classLoaders.add(Objects.requireNonNull(loader, "loader"));
        return onlyGivenProviders();
    }

    /** Also loads each jar in a folder, with a class loader of its own. Jars in its {@code lib/} are shared by them. */
    public Options pluginFolder(Path folder) {
        pluginFolders.add(Objects.requireNonNull(folder, "folder"));
        return this;
    }

    /**
     * As {@link #pluginFolder}, and keeps watching it: a new jar is installed, a changed one replaces its predecessor, and
     * a deleted one is uninstalled, though the active backend only after the {@link #successorTimeout}.
     */
    public Options watchPluginFolder(Path folder) {
        pluginFolder(folder);
        watchedFolders.add(folder);
        return this;
    }

    /** Also uses this provider. */
    public Options provider(BackendProvider provider) {
        providers.add(Objects.requireNonNull(provider, "provider"));
        return this;
    }

    /** Uses only the class loaders, folders and providers that are given here. */
    public Options onlyGivenProviders() {
        searchesDefaultLoaders = false;
        return this;
    }

    /**
     * Sets one of a plugin's options. For the type {@code host} and the name {@code devices}, this takes precedence over
     * the system property {@code accelport.host.devices}, and that over {@code ACCELPORT_HOST_DEVICES}.
     */
    public Options backendOption(String type, String name, String value) {
        backendOptions.put(BackendOptions.key(DeviceType.of(type), name), Objects.requireNonNull(value, "value"));
        return this;
    }

    /**
     * Sets the allocator's settings, such as {@code expandable_segments:True}. The string wins, whole, over the system
     * property {@code accelport.alloc.conf}, {@code ACCELPORT_ALLOC_CONF} and PyTorch's variables.
     */
    public Options settings(String settings) {
        this.settings = Objects.requireNonNull(settings, "settings");
        return this;
    }

    /**
     * Makes a type's devices answer to another type's name, in place of any backend that has that name. Their ids keep the
     * real type. From outside the code, set the real type's option {@code alias} to the name.
     */
    public Options alias(String name, String realType) {
        aliases.put(DeviceType.of(name), DeviceType.of(realType));
        return this;
    }

    /**
     * Records where each handle is made, for {@link OpenHandle#site}, at the price of a stack walk each time. The system
     * property {@code accelport.track.sites=true} or {@code ACCELPORT_TRACK_SITES=true} does the same.
     */
    public Options trackAllocationSites() {
        tracksAllocationSites = true;
        return this;
    }

    /** Reports each handle that is still open when Accelport closes to this listener, instead of the log. */
    public Options onLeak(Consumer<? super OpenHandle> listener) {
        leakListener = Objects.requireNonNull(listener, "listener");
        return this;
    }

    /** Sets the size that each stream's {@link Workspace} takes on first use; 64 MiB by default. */
    public Options workspaceBytes(long bytes) {
        Bounds.checkSize(bytes);
        workspaceBytes = bytes;
        return this;
    }

    /**
     * Sets how long a backend whose plugin was removed or detached waits for a successor to adopt its handles; 10 seconds
     * by default.
     */
    public Options successorTimeout(Duration timeout) {
        successorTimeout = checkSuccessorTimeout(timeout);
        return this;
    }

    /**
     * Sets how long a successor or a standby may take to open and pass its self-test; 10 seconds by default. A plugin that
     * is installed for a type without a backend gets six times as long. Before that, the provider of a jar or bundle gets
     * the timeout once to be created and to describe itself.
     *
     * @since 0.2
     */
    public Options openTimeout(Duration timeout) {
        openTimeout = checkOpenTimeout(timeout);
        return this;
    }

    static Duration checkSuccessorTimeout(Duration timeout) {
        if (timeout.isNegative() || timeout.toDays() > 1) {
            throw new BadArgumentException(
                    "The wait for a successor must be from zero to a day, but was " + timeout + ".");
        }
        return timeout;
    }

    static Duration checkOpenTimeout(Duration timeout) {
        if (timeout.isNegative() || timeout.isZero() || timeout.toDays() > 1) {
            throw new BadArgumentException(
                    "The time to open in must be above zero and at most a day, but was " + timeout + ".");
        }
        return timeout;
    }

    /**
     * Runs futures' stages, listeners, trackers and release actions on this executor, in place of Accelport's callback
     * threads. A task that the executor rejects runs on a callback thread. Accelport never shuts the executor down.
     *
     * @since 0.2
     */
    public Options callbackExecutor(Executor executor) {
        callbackExecutor = Objects.requireNonNull(executor, "executor");
        return this;
    }

    /**
     * Sets how long a wait for a device, a swap or a close lasts before it is logged, and then logged again; 10 seconds by
     * default.
     *
     * @since 0.2
     */
    public Options reportWaitsEvery(Duration period) {
        if (period.compareTo(Duration.ofMillis(1)) < 0) {
            throw new BadArgumentException(
                    "Waits can be reported every millisecond at most, not every " + period + ".");
        }
        waitReportPeriod = period;
        return this;
    }

    /**
     * Sets the most host memory that each backend takes, which is pinned wherever the backend can pin; no limit by default.
     * It covers host buffers, transfers, the staging of copies, and the cache of these. A copy waits for room, and a
     * request that cannot fit beside the open host buffers and transfers throws {@link
     * io.accelport.spi.OutOfDeviceMemoryException}.
     *
     * @since 0.2
     */
    public Options hostMemoryBudget(long bytes) {
        Bounds.checkSize(bytes);
        hostBudget = bytes;
        return this;
    }

    /**
     * Sets how much unused host memory each backend keeps for reuse; 512 MiB by default. Past that, the blocks that have
     * been unused longest are freed in the background.
     *
     * @since 0.2
     */
    public Options hostCacheLimit(long bytes) {
        Bounds.checkSize(bytes);
        hostCacheLimit = bytes;
        return this;
    }
}
