package io.accelport.allocator.internal.settings;

/** How far a backend's virtual memory goes, which decides whether some common keys can do anything. */
public enum Paging {
    /** It has no virtual memory. */
    NONE,
    /** A page can be mapped at one address at a time. */
    ONCE,
    /** A page can be mapped at several addresses at once. */
    TWICE
}
