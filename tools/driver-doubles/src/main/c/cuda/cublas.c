/* cuBLAS. It is part of the driver's file, which the option blas_library therefore names. */
#include "../core/gemm.h"
#include "cuda_double.h"

enum { NOT_INITIALIZED = 1, INVALID_VALUE = 7, COMPUTE_32F = 68, GEMM_DEFAULT = -1 };

/* Also declares `device` and `blas`. */
#define ENTER_HANDLE(handle)                            \
    ENTER;                                              \
    int device;                                         \
    Blas *blas;                                         \
    if (context_bound(&device)) return NOT_INITIALIZED; \
    if (object_find(handle, LIBRARY_HANDLE, device, &blas)) return NOT_INITIALIZED

int cublasGetProperty(int property, int *value) {
    ENTER;
    *value = property == 0 ? CUDA_VERSION / 1000 : 0;
    return 0;
}

int cublasCreate_v2(Handle *handle) {
    ENTER;
    int device;
    if (context_bound(&device)) return NOT_INITIALIZED;
    *handle = ((Blas *)object_new(sizeof(Blas), LIBRARY_HANDLE, device))->object.handle;
    return 0;
}

int cublasSetStream_v2(Handle handle, CUstream wanted) {
    ENTER_HANDLE(handle);
    Stream *stream;
    if (cuda_stream(device, wanted, &stream)) return INVALID_VALUE;
    blas->stream = (Handle)wanted;
    return 0;
}

int cublasSetMathMode(Handle handle, int mode) {
    ENTER_HANDLE(handle);
    return mode < 0 ? INVALID_VALUE : 0;
}

int cublasDestroy_v2(Handle handle) {
    ENTER_HANDLE(handle);
    blas_destroy(blas);
    return 0;
}

static int queue(int device, Blas *blas, int on_a, int on_b, int compute, int algorithm, Product product) {
    Stream *stream;
    product.a.transposed = on_a == 1;
    product.b.transposed = on_b == 1;
    if ((on_a | on_b) & ~1 || compute != COMPUTE_32F || algorithm != GEMM_DEFAULT) return INVALID_VALUE;
    return cuda_stream(device, (CUstream)blas->stream, &stream) || gemm(device, stream, product) ? INVALID_VALUE : 0;
}

int cublasGemmEx(Handle handle, int on_a, int on_b, int m, int n, int k, const float *alpha, const void *a, int type_a,
                 int lda, const void *b, int type_b, int ldb, const float *beta, void *c, int type_c, int ldc,
                 int compute, int algorithm) {
    ENTER_HANDLE(handle);
    Product product = {m, n, k, 1, *alpha, *beta, {a, type_a, 0, lda, 0}, {b, type_b, 0, ldb, 0}, {c, type_c, 0, ldc, 0}};
    return queue(device, blas, on_a, on_b, compute, algorithm, product);
}

int cublasGemmStridedBatchedEx(Handle handle, int on_a, int on_b, int m, int n, int k, const float *alpha, const void *a,
                               int type_a, int lda, long long stride_a, const void *b, int type_b, int ldb,
                               long long stride_b, const float *beta, void *c, int type_c, int ldc, long long stride_c,
                               int count, int compute, int algorithm) {
    ENTER_HANDLE(handle);
    Product product = {m, n, k, count, *alpha, *beta, {a, type_a, 0, lda, stride_a}, {b, type_b, 0, ldb, stride_b},
                       {c, type_c, 0, ldc, stride_c}};
    return queue(device, blas, on_a, on_b, compute, algorithm, product);
}
