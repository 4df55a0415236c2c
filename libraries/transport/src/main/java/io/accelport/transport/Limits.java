package io.accelport.transport;

import io.accelport.spi.BadArgumentException;

/** The most that one message may hold. A sender refuses more, and a receiver does before it allocates. Immutable. */
public final class Limits {
    private static final int LARGEST_DESCRIPTOR = 1 << 30;
    private static final Limits DEFAULTS = new Limits(16 << 20, 4096, 64L << 30);

    private final int descriptorBytes;
    private final int tensors;
    private final long tensorBytes;

    private Limits(int descriptorBytes, int tensors, long tensorBytes) {
        this.descriptorBytes = descriptorBytes;
        this.tensors = tensors;
        this.tensorBytes = tensorBytes;
    }

    /** Returns a descriptor of 16 MiB, and 4096 tensors of 64 GiB together. */
    public static Limits defaults() {
        return DEFAULTS;
    }

    /** Returns the limit on all that is not tensor data: the type, the metadata, the shapes and the payload. */
    public int descriptorBytes() {
        return descriptorBytes;
    }

    /** Returns the limit on the number of tensors. */
    public int tensors() {
        return tensors;
    }

    /** Returns the limit on the bytes of all tensors together. */
    public long tensorBytes() {
        return tensorBytes;
    }

    /** Returns these limits with another for {@link #descriptorBytes}, of at most 1 GiB. */
    public Limits withDescriptorBytes(int bytes) {
        check("descriptor bytes", bytes, LARGEST_DESCRIPTOR);
        return new Limits(bytes, tensors, tensorBytes);
    }

    /** Returns these limits with another for {@link #tensors}. */
    public Limits withTensors(int count) {
        check("tensors", count, Integer.MAX_VALUE);
        return new Limits(descriptorBytes, count, tensorBytes);
    }

    /** Returns these limits with another for {@link #tensorBytes}. */
    public Limits withTensorBytes(long bytes) {
        check("tensor bytes", bytes, Long.MAX_VALUE);
        return new Limits(descriptorBytes, tensors, bytes);
    }

    private static void check(String what, long value, long most) {
        if (value < 0 || value > most) {
            throw new BadArgumentException(
                    "The limit on " + what + " must be from 0 to " + most + ", but was " + value + ".");
        }
    }

    @Override
    public String toString() {
        return "a descriptor of " + descriptorBytes + " bytes, and " + tensors + " tensors of " + tensorBytes
                + " bytes";
    }
}
