package io.accelport.registry;

/** What became of a provider. */
public enum BackendState {
    /** It serves its device type. */
    ACTIVE,
    /** It is not in use: another provider of its type is, or it waits to be asked for. */
    STANDBY,
    /** The plugin is sound, but this machine lacks its driver or a device. */
    UNAVAILABLE,
    /** The plugin could not be loaded, or broke its contract. */
    BROKEN
}
