package io.accelport.runtime;

import io.accelport.spi.BadArgumentException;
import io.accelport.spi.kernel.Gemm;
import io.accelport.spi.kernel.Gemm.Operand;

/** Checks a matrix product against its ranges of memory. */
final class GemmBounds {
    private GemmBounds() {}

    static void checkFits(Gemm gemm, char name, Operand matrix, DeviceSlice range, long address) {
        if (range.size() < matrix.bytes()) {
            throw new BadArgumentException("Matrix " + name + " of the " + gemm + " needs " + matrix.bytes()
                    + " bytes for " + matrix + ", but its range has " + range.size() + ".");
        }
        if (matrix.bytes() > 0 && address % gemm.type().bytes() != 0) {
            throw new BadArgumentException("Matrix " + name + " of the " + gemm + " starts at byte " + range.offset()
                    + " of its buffer, which is not aligned to an element of "
                    + gemm.type().bytes() + " bytes.");
        }
    }

    /** C may lie between the rows or the matrices of an input, as the parts of a packed projection do. */
    static void checkApart(Gemm gemm, char name, Operand input, long inputAddress, long resultAddress) {
        Operand result = gemm.c();
        long distance = resultAddress - inputAddress;
        if (input.bytes() == 0 || result.bytes() == 0 || distance >= input.bytes() || -distance >= result.bytes()) {
            return;
        }
        long elements = distance / gemm.type().bytes();
        if (!areApartModulo(result.leadingDimension(), gemm, input, elements)
                && !areApartModulo(result.stride(), gemm, input, elements)) {
            throw new BadArgumentException(
                    "Matrix C of the " + gemm + " overlaps " + name + ". A product cannot be computed in place.");
        }
    }

    private static boolean areApartModulo(long period, Gemm gemm, Operand input, long distance) {
        if (period == 0) {
            return false;
        }
        long start = Math.floorMod(distance, period);
        return spanModulo(period, gemm, input) <= start && spanModulo(period, gemm, gemm.c()) <= period - start;
    }

    private static long spanModulo(long period, Gemm gemm, Operand matrix) {
        return matrix.columns()
                + (matrix.rows() - 1L) * (matrix.leadingDimension() % period)
                + (gemm.batchCount() - 1L) * (matrix.stride() % period);
    }
}
