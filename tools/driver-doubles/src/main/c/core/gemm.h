/* Matrix products, as cuBLAS and hipBLAS define them: column-major, and in the order of a handle's stream. */
#pragma once

#include "core.h"

enum { GEMM_FLOAT32 = 0, GEMM_FLOAT16 = 2, GEMM_BFLOAT16 = 14 };

typedef struct {
    const void *address;
    int type;
    bool transposed;
    int leading;
    long long stride;
} Matrix;

typedef struct {
    int m, n, k, count;
    float alpha, beta;
    Matrix a, b, c;
} Product;

typedef struct {
    Object object;
    Handle stream;
} Blas;

Status gemm(int device, Stream *stream, Product product);
void blas_destroy(Blas *blas);
