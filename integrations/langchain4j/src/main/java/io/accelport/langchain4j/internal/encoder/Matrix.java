package io.accelport.langchain4j.internal.encoder;

import io.accelport.runtime.DeviceSlice;

/** Floats on a device, row-major with no gaps. */
record Matrix(DeviceSlice data, int rows, int width) {
    /** Returns a matrix at the start of some memory. */
    static Matrix in(DeviceSlice memory, int rows, int width) {
        return new Matrix(memory.slice(0, (long) rows * width * Float.BYTES), rows, width);
    }

    /** Returns the memory from one element on. */
    DeviceSlice from(int row, int column) {
        long offset = ((long) row * width + column) * Float.BYTES;
        return data.slice(offset, data.size() - offset);
    }
}
