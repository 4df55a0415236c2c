package io.accelport.spi;

/**
 * The kind of processor that a device is.
 *
 * @since 0.2
 */
public enum DeviceKind {
    /** The host's own cores, whichever driver runs them. */
    CPU,
    /** A graphics or general-purpose GPU. */
    GPU,
    /** A processor made for neural networks. */
    NPU
}
