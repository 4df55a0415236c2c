package io.accelport.conformance.mutants;

import io.accelport.conformance.internal.rules.ProductCase;
import io.accelport.spi.ElementType;
import io.accelport.spi.kernel.Gemm;
import io.accelport.spi.kernel.MatrixProducts;
import java.util.function.DoubleUnaryOperator;

/** Matrix products that the host computes, rounding each factor and each partial sum as told. */
record TestProducts(HostSide host, DoubleUnaryOperator factor, DoubleUnaryOperator sum) implements MatrixProducts {
    TestProducts(HostSide host) {
        this(host, value -> value, value -> value);
    }

    @Override
    public String library(int device) {
        return "a plain loop";
    }

    @Override
    public boolean supports(int device, ElementType type) {
        return true;
    }

    @Override
    public long createHandle(int device, long stream) {
        return ~stream;
    }

    @Override
    public void gemm(int device, long stream, long handle, Gemm gemm, long a, long b, long c) {
        float[] left = ProductCase.decode(host.read(device, stream, a, gemm.a().bytes()), gemm.type());
        float[] right = ProductCase.decode(host.read(device, stream, b, gemm.b().bytes()), gemm.type());
        float[] result =
                ProductCase.decode(host.read(device, stream, c, gemm.c().bytes()), gemm.type());
        for (int batch = 0; batch < gemm.batchCount(); batch++) {
            for (int row = 0; row < gemm.m(); row++) {
                for (int column = 0; column < gemm.n(); column++) {
                    double total = 0;
                    for (int i = 0; i < gemm.k(); i++) {
                        total = sum.applyAsDouble(total
                                + factor.applyAsDouble(left[index(gemm.a(), batch, row, i)])
                                        * factor.applyAsDouble(right[index(gemm.b(), batch, i, column)]));
                    }
                    int at = index(gemm.c(), batch, row, column);
                    result[at] = (float) (gemm.alpha() * total + (gemm.beta() == 0 ? 0 : gemm.beta() * result[at]));
                }
            }
        }
        host.write(device, stream, c, ProductCase.encode(result, gemm.type()));
    }

    private static int index(Gemm.Operand matrix, int batch, int row, int column) {
        int rowStep = matrix.isTransposed() ? 1 : matrix.leadingDimension();
        int columnStep = matrix.isTransposed() ? matrix.leadingDimension() : 1;
        return (int) matrix.stride() * batch + rowStep * row + columnStep * column;
    }
}
