package io.accelport.plugin.support.gpu;

/** The functions and numbers that are the same in cuBLAS and hipBLAS. Each function returns a status. */
public interface BlasCalls {
    /** The data type of single precision. */
    int FLOAT32 = 0;
    /** The data type of half precision. */
    int FLOAT16 = 2;
    /** The data type bfloat16. */
    int BFLOAT16 = 14;

    /** Creates a handle for the current device. */
    int create(long handleOut);

    /** Sends a handle's work to a stream. */
    int setStream(long handle, long stream);

    /** Destroys a handle. */
    int destroy(long handle);

    /** Queues one product of column-major matrices. The two factors are in host memory. */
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

    /** Queues a strided batch of products. */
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
