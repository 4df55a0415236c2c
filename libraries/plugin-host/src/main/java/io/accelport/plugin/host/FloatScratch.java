package io.accelport.plugin.host;

import io.accelport.spi.BadArgumentException;
import java.util.Arrays;

/** The arrays that kernels borrow on one thread. They go when the thread ends, a second after its last work. */
final class FloatScratch {
    private static final int SLOTS = 1024;

    private float[][] arrays = new float[0][];

    float[] get(int slot, int length) {
        if (slot < 0 || slot >= SLOTS || length < 0) {
            throw new BadArgumentException("Scratch memory needs a slot from 0 to 1023 and a length of 0 or more.");
        }
        if (slot >= arrays.length) {
            arrays = Arrays.copyOf(arrays, slot + 1);
        }
        if (arrays[slot] == null || arrays[slot].length < length) {
            arrays[slot] = new float[length];
        }
        return arrays[slot];
    }
}
