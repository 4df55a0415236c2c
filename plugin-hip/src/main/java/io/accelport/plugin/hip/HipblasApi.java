package io.accelport.plugin.hip;

import io.accelport.plugin.support.Symbol;
import io.accelport.plugin.support.gpu.BlasCalls;

/**
 * hipBLAS, from ROCm 6 on. There the products with the suffix take HIP's own data types, and the plain ones older numbers.
 * ROCm 7 has only the plain names, with the newer types.
 */
interface HipblasApi extends BlasCalls {
    int PLAIN = 111;
    int TRANSPOSED = 112;
    int SINGLE_PRECISION_SUMS = 2;
    int DEFAULT_ALGORITHM = 160;

    @Override
    @Symbol("hipblasCreate")
    int create(long handleOut);

    @Override
    @Symbol("hipblasSetStream")
    int setStream(long handle, long stream);

    @Override
    @Symbol("hipblasDestroy")
    int destroy(long handle);

    @Override
    @Symbol({"hipblasGemmEx_v2", "hipblasGemmEx"})
    int gemm(
            long handle,
            int operationA,
            int operationB,
            int m,
            int n,
            int k,
            long alpha,
            long a,
            int typeA,
            int leadingA,
            long b,
            int typeB,
            int leadingB,
            long beta,
            long c,
            int typeC,
            int leadingC,
            int computeType,
            int algorithm);

    @Override
    @Symbol({"hipblasGemmStridedBatchedEx_v2", "hipblasGemmStridedBatchedEx"})
    int gemmBatch(
            long handle,
            int operationA,
            int operationB,
            int m,
            int n,
            int k,
            long alpha,
            long a,
            int typeA,
            int leadingA,
            long strideA,
            long b,
            int typeB,
            int leadingB,
            long strideB,
            long beta,
            long c,
            int typeC,
            int leadingC,
            long strideC,
            int count,
            int computeType,
            int algorithm);
}
