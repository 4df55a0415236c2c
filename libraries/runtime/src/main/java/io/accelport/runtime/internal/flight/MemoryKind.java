package io.accelport.runtime.internal.flight;

/** What a driver call allocates or frees. */
public enum MemoryKind {
    SEGMENT,
    PAGE,
    HOST
}
