package io.accelport.conformance.internal.rig;

import io.accelport.spi.kernel.KernelArguments;

/** The self-test kernel's address and count. The core reuses its object for the next launch, and so may a rule. */
public final class InvertArguments implements KernelArguments {
    private volatile long address;
    private final long bytes;

    public InvertArguments(long address, long bytes) {
        this.address = address;
        this.bytes = bytes;
    }

    public void pointAt(long other) {
        address = other;
    }

    @Override
    public int count() {
        return 2;
    }

    @Override
    public Kind kind(int index) {
        return index == 0 ? Kind.ADDRESS : Kind.INT64;
    }

    @Override
    public long bits(int index) {
        return index == 0 ? address : bytes;
    }

    @Override
    public long extent(int index) {
        return index == 0 ? bytes : 0;
    }
}
