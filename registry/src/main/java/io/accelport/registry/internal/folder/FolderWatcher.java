package io.accelport.registry.internal.folder;

import static java.nio.file.StandardWatchEventKinds.ENTRY_CREATE;
import static java.nio.file.StandardWatchEventKinds.ENTRY_DELETE;
import static java.nio.file.StandardWatchEventKinds.ENTRY_MODIFY;

import io.accelport.registry.internal.discovery.Pacing;
import io.accelport.registry.internal.discovery.PluginFailures;
import io.accelport.spi.internal.CoreThreads;
import java.io.IOException;
import java.nio.file.ClosedWatchServiceException;
import java.nio.file.WatchKey;
import java.nio.file.WatchService;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Rescans a folder when the system reports a change, and twice a second anyway: network file systems report none. */
public final class FolderWatcher implements AutoCloseable {
    private static final long PERIOD_MILLIS = 500;

    /** A copy in progress would be reported as a broken jar, so a scan waits for this much quiet, for up to a period. */
    private static final long QUIET_MILLIS = 20;

    private final FolderPlugins plugins;
    private final @Nullable WatchService changes;
    private final CompletableFuture<Boolean> ended = new CompletableFuture<>();
    private final Thread thread;
    private volatile boolean closed;
    private String lastProblem = "";

    /** From now on only the watcher's thread uses the plugins. */
    public FolderWatcher(FolderPlugins plugins) {
        this.plugins = plugins;
        this.changes = subscribe(plugins);
        this.thread = CoreThreads.start("accelport-folder", this::run);
    }

    private static @Nullable WatchService subscribe(FolderPlugins plugins) {
        WatchService service = null;
        try {
            service = plugins.path().getFileSystem().newWatchService();
            plugins.path().register(service, ENTRY_CREATE, ENTRY_MODIFY, ENTRY_DELETE);
            return service;
        } catch (IOException | UnsupportedOperationException pollingWillDo) {
            unsubscribe(service);
            return null;
        }
    }

    private void run() {
        try {
            while (!closed) {
                rescan();
                awaitChange();
            }
        } finally {
            ended.complete(true);
        }
    }

    /** A folder that cannot be listed for a while changes nothing, and is complained about once. */
    private void rescan() {
        try {
            Pacing.run(plugins::rescan);
            lastProblem = "";
        } catch (Throwable e) {
            String problem = PluginFailures.describe(e);
            if (!closed && !problem.equals(lastProblem)) {
                LoggerFactory.getLogger(FolderWatcher.class).warn("Cannot rescan {}: {}", plugins.path(), problem);
            }
            lastProblem = problem;
        }
        // A plugin may have left it set, which would close the next jar that is read.
        Thread.interrupted();
    }

    private void awaitChange() {
        if (changes == null) {
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(PERIOD_MILLIS));
            return;
        }
        try {
            WatchKey key = changes.poll(PERIOD_MILLIS, TimeUnit.MILLISECONDS);
            long deadline = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(PERIOD_MILLIS);
            while (key != null) {
                key.pollEvents();
                key.reset();
                key = System.nanoTime() - deadline < 0 ? changes.poll(QUIET_MILLIS, TimeUnit.MILLISECONDS) : null;
            }
        } catch (InterruptedException | ClosedWatchServiceException woken) {
            // The loop's condition decides whether to go on.
        }
    }

    /** Stops watching, and waits for a swap that is under way. */
    @Override
    public void close() {
        closed = true;
        unsubscribe(changes);
        LockSupport.unpark(thread);
        ended.join();
    }

    private static void unsubscribe(@Nullable WatchService service) {
        try {
            if (service != null) {
                service.close();
            }
        } catch (IOException e) {
            LoggerFactory.getLogger(FolderWatcher.class).warn("Cannot stop watching a plugin folder", e);
        }
    }
}
