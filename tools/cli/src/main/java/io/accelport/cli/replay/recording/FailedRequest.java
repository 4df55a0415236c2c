package io.accelport.cli.replay.recording;

import org.jspecify.annotations.Nullable;

/**
 * An {@code oom} entry of a history.
 *
 * @param index its position in the snapshot's {@code device_traces} list
 * @param bytes as the allocator had rounded them
 * @param deviceFree what the driver had left, if the entry says
 * @param site the code that asked, if the entry has a stack
 */
public record FailedRequest(
        int device,
        int index,
        long bytes,
        @Nullable Long deviceFree,
        long stream,
        @Nullable StackTraceElement site) {}
