package io.accelport.runtime;

record HostPart(HostBuffer buffer, long offset, long size) implements HostSlice {
    @Override
    public String toString() {
        return "slice of " + size + " bytes at offset " + offset + " of the " + buffer;
    }
}
