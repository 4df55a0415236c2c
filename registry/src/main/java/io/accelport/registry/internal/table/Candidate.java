package io.accelport.registry.internal.table;

import io.accelport.registry.BackendState;
import io.accelport.registry.BackendStatus;
import io.accelport.registry.internal.discovery.PluginFailures;
import io.accelport.registry.internal.discovery.ScanResult;
import io.accelport.spi.BackendInfo;
import io.accelport.spi.BackendProvider;
import io.accelport.spi.BackendUnavailableException;
import io.accelport.spi.internal.Printable;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** An installed provider. It lets go of the plugin's code once it is removed and its last generation has ended. */
public final class Candidate {
    private static final AtomicLong IDS = new AtomicLong();

    private final long id = IDS.incrementAndGet();
    private final String name;
    private final String source;
    private final @Nullable BackendInfo info;
    private volatile BackendStatus status;
    private volatile @Nullable Throwable failure;
    private volatile boolean absent;

    /** What its last trial showed, as a sentence; empty before any. */
    private volatile String verdict = "";

    /** The earlier release that a rollback has put in its place. */
    private volatile @Nullable Candidate restored;

    private @Nullable ScanResult scanResult;
    private @Nullable Runnable dismissHook;
    private int users = 1;

    private Candidate(ScanResult scanResult, @Nullable BackendInfo info) {
        this.scanResult = scanResult;
        this.info = info;
        this.name = info != null ? info.name() : scanResult.name();
        this.source = scanResult.source();
        boolean onRequest = info != null && info.onlyOnRequest();
        this.status = new Status(
                id,
                name,
                Optional.ofNullable(info),
                source,
                BackendState.STANDBY,
                onRequest ? "It is used only when asked for by name." : "It has not been needed yet.");
    }

    /** Asks a provider who it is. Whatever goes wrong gives a broken candidate. */
    static Candidate examine(ScanResult scanResult, RegistryOwner<?> owner) {
        BackendProvider provider = scanResult.provider();
        if (provider == null) {
            return broken(scanResult, null, scanResult.problem());
        }
        BackendInfo info = null;
        try {
            info = Objects.requireNonNull(provider.info(), "info() returned null");
            if (info.spiVersion() > BackendProvider.SPI_VERSION || info.spiVersion() < 1) {
                return broken(
                        scanResult,
                        info,
                        "It was built for SPI version " + info.spiVersion()
                                + ", but this Accelport knows versions 1 to " + BackendProvider.SPI_VERSION
                                + ". Upgrade Accelport, or use an earlier release of the plugin.");
            }
            if (!scanResult.problem().isEmpty()) {
                return broken(scanResult, info, scanResult.problem());
            }
            Candidate candidate = new Candidate(scanResult, info);
            candidate.dismissHook = owner.admit(
                    info.type(), Objects.requireNonNull(provider.configHook(), "configHook() returned null"));
            return candidate;
        } catch (Throwable e) {
            String hint = e instanceof IncompatibleClassChangeError ? " It may be built for a newer SPI." : "";
            return broken(
                    scanResult,
                    info,
                    (scanResult.name() + " cannot describe itself: " + PluginFailures.describe(e) + hint + " "
                                    + scanResult.problem())
                            .strip());
        }
    }

    private static Candidate broken(ScanResult scanResult, @Nullable BackendInfo info, String reason) {
        Candidate candidate = new Candidate(scanResult, info);
        candidate.mark(BackendState.BROKEN, reason);
        return candidate;
    }

    /** Puts the better of two candidates of one type first. Names break ties, so the order of discovery never does. */
    static int byPreference(Candidate a, Candidate b) {
        int order = byRankAndVersion(a, b);
        order = order != 0 ? order : a.name.compareTo(b.name);
        return order != 0 ? order : a.source.compareTo(b.source);
    }

    static int byRankAndVersion(Candidate a, Candidate b) {
        int order = Integer.compare(b.info().rank(), a.info().rank());
        return order != 0
                ? order
                : Versions.compare(b.info().version(), a.info().version());
    }

    public BackendStatus status() {
        return status;
    }

    /** Returns the provider of a candidate that {@link #isUsable} and is still installed. */
    public synchronized BackendProvider provider() {
        return Objects.requireNonNull(Objects.requireNonNull(scanResult).provider());
    }

    public boolean isUsable() {
        BackendState state = status.state();
        return state == BackendState.ACTIVE || state == BackendState.STANDBY;
    }

    /** Returns the candidate that has its place now: itself, unless it was rolled back. */
    public Candidate latest() {
        Candidate latest = this;
        for (Candidate next = restored; next != null; next = next.restored) {
            latest = next;
        }
        return latest;
    }

    void rollBackTo(Candidate earlier) {
        restored = earlier;
    }

    /** Tells whether an attempt to open it makes sense, even if an earlier one failed. */
    synchronized boolean canOpen() {
        return dismissHook != null;
    }

    synchronized boolean isReleased() {
        return scanResult == null;
    }

    /** Returns null once it is released. */
    synchronized @Nullable ScanResult scanResult() {
        return scanResult;
    }

    boolean isNamedBy(BackendStatus other) {
        return other instanceof Status given && given.id() == id;
    }

    String verdict() {
        return verdict;
    }

    void pass(String sentence) {
        verdict = sentence;
        failure = null;
        if (!isUsable()) {
            mark(BackendState.STANDBY, sentence);
        }
    }

    /** Tells whether it failed only because this machine has no such driver or device. */
    public boolean isAbsent() {
        return status.state() == BackendState.UNAVAILABLE && absent;
    }

    boolean hasInfo() {
        return info != null;
    }

    BackendInfo info() {
        return Objects.requireNonNull(info);
    }

    @Nullable
    Throwable failure() {
        return failure;
    }

    void mark(BackendState state, String reason) {
        status = new Status(id, name, Optional.ofNullable(info), source, state, reason);
    }

    void fail(Throwable cause) {
        failure = PluginFailures.copy(cause);
        if (cause instanceof BackendUnavailableException unavailable) {
            absent = unavailable.isAbsent();
            mark(BackendState.UNAVAILABLE, String.valueOf(cause.getMessage()));
        } else if (cause instanceof Trial.Cancelled) {
            mark(BackendState.BROKEN, String.valueOf(cause.getMessage()));
        } else {
            mark(BackendState.BROKEN, PluginFailures.describe(cause));
        }
    }

    synchronized void retain() {
        users++;
    }

    /** Drops one use: the table's own, or a generation's. */
    synchronized void release() {
        if (--users > 0 || scanResult == null) {
            return;
        }
        if (dismissHook != null) {
            dismissHook.run();
        }
        scanResult.release().run();
        dismissHook = null;
        scanResult = null;
    }

    @Override
    public String toString() {
        return Printable.line((info != null ? info : name) + " from " + source);
    }
}
