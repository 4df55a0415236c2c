package io.accelport.plugin.opencl;

import io.accelport.plugin.support.Symbol;

/** The functions and constants in use from {@code clblast_c.h}. Offsets, leading dimensions and strides count elements. */
interface ClBlastApi {
    int ROW_MAJOR = 101;
    int AS_STORED = 111;
    int TRANSPOSED = 112;
    int INVALID_DIMENSION = -1017;

    @Symbol("CLBlastSgemm")
    int sgemm(
            int layout,
            int transposeA,
            int transposeB,
            long m,
            long n,
            long k,
            float alpha,
            long a,
            long offsetA,
            long lda,
            long b,
            long offsetB,
            long ldb,
            float beta,
            long c,
            long offsetC,
            long ldc,
            long queueAddress,
            long eventOut);

    @Symbol("CLBlastSgemmStridedBatched")
    int sgemmStridedBatched(
            int layout,
            int transposeA,
            int transposeB,
            long m,
            long n,
            long k,
            float alpha,
            long a,
            long offsetA,
            long lda,
            long strideA,
            long b,
            long offsetB,
            long ldb,
            long strideB,
            float beta,
            long c,
            long offsetC,
            long ldc,
            long strideC,
            long batchCount,
            long queueAddress,
            long eventOut);

    @Symbol("CLBlastClearCache")
    int clearCache();
}
