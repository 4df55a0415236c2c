package io.accelport.runtime;

/** A range of device memory: a whole {@link DeviceBuffer}, or a part of one that is valid until the buffer closes. */
public sealed interface DeviceSlice permits DeviceBuffer, BufferPart {
    /** Returns the buffer that owns the memory. */
    DeviceBuffer buffer();

    /** Returns where in that buffer the range starts. */
    long offset();

    /** Returns the length in bytes. */
    long size();

    /** Returns the device that the memory is on. */
    default Device device() {
        return buffer().device();
    }

    /**
     * Returns the raw address, for native code. Accelport does not see what that code does, so call {@link
     * DeviceStream#recordUse} for each stream that it works on. An empty buffer's address is 0.
     */
    default long address() {
        return buffer().address() + offset();
    }

    /** Returns a part of this range. It copies nothing, and needs no closing. */
    default DeviceSlice slice(long offset, long length) {
        buffer().checkOpen();
        Bounds.checkInside(offset, length, size(), this);
        return new BufferPart(buffer(), offset() + offset, length);
    }
}
