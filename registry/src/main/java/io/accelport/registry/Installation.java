package io.accelport.registry;

import io.accelport.spi.BackendProvider;

/**
 * A provider that was installed at run time. Any thread may call. Once it is removed, it holds nothing of the plugin, and
 * removing it again is harmless.
 */
public interface Installation {
    /** Returns what has become of the provider. */
    BackendStatus status();

    /**
     * Installs a successor beside this provider, whatever their ranks and versions, and then removes this one. The
     * successor adopts the live handles if it can; otherwise this backend {@linkplain Drain drains}.
     *
     * @throws io.accelport.spi.BackendUnavailableException if the successor fails, in which case this one goes on serving
     * @throws io.accelport.spi.BadArgumentException if it is of another type, or this provider was removed
     */
    Installation replaceWith(BackendProvider successor);

    /** Removes the provider. The best standby takes over, if there is one; handles that it cannot adopt drain. */
    void uninstall();

    /**
     * Removes the provider ahead of an update in place. The backend's handles stay valid, and calls wait a bounded time
     * for a successor to be installed and adopt them. For a backend that cannot hand over, this is {@link #uninstall}.
     */
    void detach();
}
