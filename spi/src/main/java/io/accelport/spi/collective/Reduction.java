package io.accelport.spi.collective;

/** How the ranks' elements are combined. */
public enum Reduction {
    /** Their sum. */
    SUM,
    /** Their product. */
    PRODUCT,
    /** The greatest. */
    MAX,
    /** The least. */
    MIN,
    /** Their sum divided by the number of ranks. */
    AVERAGE
}
