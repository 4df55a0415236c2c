package io.accelport.allocator.internal.cache;

/** A block that was handed out and not yet freed. */
public record LiveBlock(long address, long requestedBytes, long stream) {}
