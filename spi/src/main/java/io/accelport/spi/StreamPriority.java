package io.accelport.spi;

/** How urgent a stream's work is. It is a hint: a backend picks the nearest level that its driver has. */
public enum StreamPriority {
    /** The driver's least urgent level. */
    LOW,
    /** The driver's default level. */
    NORMAL,
    /** The driver's most urgent level. */
    HIGH
}
