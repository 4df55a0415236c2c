package io.accelport.cli.replay.recording;

/**
 * An entry of a recorded history that changes the layout of memory.
 *
 * @param index its position in the snapshot's {@code device_traces} list
 */
public record Entry(Action action, long address, long size, long stream, int index) {
    /** {@code FREE} is PyTorch's {@code free_completed}: from then on the block can be reused. */
    public enum Action {
        ALLOC,
        FREE,
        SEGMENT_ALLOC,
        SEGMENT_FREE,
        SEGMENT_MAP,
        SEGMENT_UNMAP
    }
}
