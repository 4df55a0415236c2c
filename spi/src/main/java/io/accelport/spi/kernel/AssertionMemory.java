package io.accelport.spi.kernel;

import io.accelport.spi.Capability;

/**
 * Memory that kernels write failed assertions to. Kernels can update it atomically, and the host can read it with no
 * driver call, also after the device was lost.
 *
 * <p>A kernel that asserts takes two last arguments: this memory's address, which is null while assertions are off, and
 * a 32-bit number for the launch. The memory holds, in native byte order, a 32-bit count of all failures and then the
 * first {@value #RECORDS} of them. A record is the message, the file and the function, each a zero-terminated string in
 * {@value #TEXT_BYTES} bytes, then eight 32-bit numbers: the line, the launch, the block's x, y and z, and the thread's.
 */
public interface AssertionMemory extends Capability {
    /** How many failures are kept. */
    int RECORDS = 10;

    /** The room for each string of a record, with its terminator. */
    int TEXT_BYTES = 512;

    /** The size of one record. */
    int RECORD_BYTES = 3 * TEXT_BYTES + 8 * Integer.BYTES;

    /** The size of the whole memory. */
    int BYTES = Integer.BYTES + RECORDS * RECORD_BYTES;

    /** Allocates {@link #BYTES} bytes, whose contents are undefined, and returns their address on the host. */
    long allocateAssertions(int device);

    /** Returns the address by which the device's kernels reach that memory. */
    long assertionsOnDevice(int device, long hostAddress);

    /** Frees that memory. The core has waited for the device. */
    void freeAssertions(int device, long hostAddress);
}
