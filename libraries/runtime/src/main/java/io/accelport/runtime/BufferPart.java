package io.accelport.runtime;

record BufferPart(DeviceBuffer buffer, long offset, long size) implements DeviceSlice {
    @Override
    public String toString() {
        return "slice of " + size + " bytes at offset " + offset + " of the " + buffer;
    }
}
