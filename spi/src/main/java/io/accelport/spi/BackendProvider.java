package io.accelport.spi;

/**
 * A plugin's entry point, found through {@link java.util.ServiceLoader}. Creating one and calling {@link #info} or
 * {@link #configHook} loads nothing native.
 */
public interface BackendProvider {
    /**
     * The version of this SPI. The compiler copies it into a plugin, which passes it to {@link BackendInfo#builder}. A
     * core runs plugins of its own version and of every earlier one.
     */
    int SPI_VERSION = 1;

    /** Describes this provider. Never throws, and gives equal answers each time. */
    BackendInfo info();

    /**
     * Loads and initialises the driver, but opens no device. May be called again, also while an earlier backend is still
     * open; closing one must not harm the other. A call that fails keeps nothing.
     *
     * @throws BackendUnavailableException if the driver is missing or unusable, or has no device
     */
    Backend open(BackendContext context);

    /** Returns the vendor's own allocator settings; none by default. */
    default ConfigParserHook configHook() {
        return ConfigParserHook.none();
    }
}
