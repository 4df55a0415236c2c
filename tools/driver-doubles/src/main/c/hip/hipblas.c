/*
 * hipBLAS, as in ROCm 7. It is part of the runtime's file, which the option blas_library therefore names. In ROCm 6 the
 * products with these data types end in _v2, which are the same functions here.
 */
#include "../core/gemm.h"
#include "hip_double.h"

enum { NOT_INITIALIZED = 1, INVALID_VALUE = 3, NOT_SUPPORTED = 7, OP_N = 111, OP_T = 112, COMPUTE_32F = 2, GEMM_DEFAULT = 160 };

/* Also declares `device` and `blas`. */
#define ENTER_BLAS(handle) \
    ENTER;                 \
    int device;            \
    Blas *blas;            \
    if (hip_bound(&device) || object_find(handle, LIBRARY_HANDLE, device, &blas)) return NOT_INITIALIZED

int hipblasCreate(Handle *handle) {
    ENTER;
    int device;
    if (hip_bound(&device)) return NOT_INITIALIZED;
    *handle = ((Blas *)object_new(sizeof(Blas), LIBRARY_HANDLE, device))->object.handle;
    return 0;
}

int hipblasSetStream(Handle handle, hipStream_t wanted) {
    ENTER_BLAS(handle);
    Stream *stream;
    if (hip_stream(device, wanted, &stream)) return INVALID_VALUE;
    blas->stream = (Handle)wanted;
    return 0;
}

int hipblasDestroy(Handle handle) {
    ENTER_BLAS(handle);
    blas_destroy(blas);
    return 0;
}

int hipblasGemmStridedBatchedEx(Handle handle, int on_a, int on_b, int m, int n, int k, const float *alpha,
                                const void *a, int type_a, int lda, long long stride_a, const void *b, int type_b,
                                int ldb, long long stride_b, const float *beta, void *c, int type_c, int ldc,
                                long long stride_c, int count, int compute, int algorithm) {
    ENTER_BLAS(handle);
    Stream *stream;
    Product product = {m, n, k, count, *alpha, *beta, {a, type_a, on_a == OP_T, lda, stride_a},
                       {b, type_b, on_b == OP_T, ldb, stride_b}, {c, type_c, false, ldc, stride_c}};
    if ((on_a != OP_N && on_a != OP_T) || (on_b != OP_N && on_b != OP_T)) return INVALID_VALUE;
    if (compute != COMPUTE_32F || algorithm != GEMM_DEFAULT) return NOT_SUPPORTED;
    return hip_stream(device, (hipStream_t)blas->stream, &stream) || gemm(device, stream, product) ? INVALID_VALUE : 0;
}

int hipblasGemmEx(Handle handle, int on_a, int on_b, int m, int n, int k, const float *alpha, const void *a, int type_a,
                  int lda, const void *b, int type_b, int ldb, const float *beta, void *c, int type_c, int ldc,
                  int compute, int algorithm) {
    return hipblasGemmStridedBatchedEx(handle, on_a, on_b, m, n, k, alpha, a, type_a, lda, 0, b, type_b, ldb, 0, beta, c,
                                       type_c, ldc, 0, 1, compute, algorithm);
}

extern __typeof__(hipblasGemmEx) hipblasGemmEx_v2 __attribute__((alias("hipblasGemmEx")));
extern __typeof__(hipblasGemmStridedBatchedEx) hipblasGemmStridedBatchedEx_v2
    __attribute__((alias("hipblasGemmStridedBatchedEx")));

/* The plugin only asks whether this exists. */
int hipblasGemmExWithFlags(void) {
    return NOT_SUPPORTED;
}
