package io.accelport.runtime.flight;

/** What a driver call allocates or frees. */
public enum MemoryKind {
    SEGMENT,
    PAGE,
    HOST
}
