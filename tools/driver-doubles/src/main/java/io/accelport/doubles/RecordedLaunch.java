package io.accelport.doubles;

import java.util.List;

/**
 * What reached the kernel {@link ModuleImage#RECORD}.
 *
 * @param device where it ran
 * @param grid the blocks along x, y and z
 * @param block the threads along x, y and z; all 1 where the vendor has none
 * @param sharedBytes each block's dynamic shared memory
 * @param kernelClass BANG's class of kernel, and 0 elsewhere
 * @param arguments in hexadecimal: a packed buffer as it came, or single arguments packed as a C struct with zero padding
 */
public record RecordedLaunch(
        int device, List<Integer> grid, List<Integer> block, int sharedBytes, int kernelClass, String arguments) {}
