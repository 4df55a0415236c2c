package io.accelport.plugin.cuda;

import io.accelport.plugin.support.Symbol;
import io.accelport.plugin.support.gpu.BlasCalls;

/** cuBLAS, from CUDA 11 on. */
interface CublasApi extends BlasCalls {
    int PLAIN = 0;
    int TRANSPOSED = 1;
    int SINGLE_PRECISION_SUMS = 68;
    int DEFAULT_ALGORITHM = -1;
    int NO_REDUCED_PRECISION_SUMS = 16;
    int MAJOR_VERSION = 0;
    int MINOR_VERSION = 1;
    int PATCH_LEVEL = 2;

    int cublasGetProperty(int property, long valueOut);

    int cublasSetMathMode(long handle, int mode);

    @Override
    @Symbol("cublasCreate_v2")
    int create(long handleOut);

    @Override
    @Symbol("cublasSetStream_v2")
    int setStream(long handle, long stream);

    @Override
    @Symbol("cublasDestroy_v2")
    int destroy(long handle);

    @Override
    @Symbol("cublasGemmEx")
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
    @Symbol("cublasGemmStridedBatchedEx")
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
