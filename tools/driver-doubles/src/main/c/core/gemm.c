#include "gemm.h"

#include "internal.h"

typedef struct {
    Task task;
    Product product;
} Queued;

static size_t element_bytes(Matrix matrix) {
    return matrix.type == GEMM_FLOAT32 ? 4 : 2;
}

static size_t span(Matrix matrix, int rows, int columns) {
    int inner = matrix.transposed ? columns : rows, outer = matrix.transposed ? rows : columns;
    return ((size_t)(outer - 1) * (size_t)matrix.leading + (size_t)inner) * element_bytes(matrix);
}

static Address start(Matrix matrix, int index) {
    return (Address)(uintptr_t)matrix.address + (size_t)(index * matrix.stride) * element_bytes(matrix);
}

static size_t offset(Matrix matrix, int row, int column) {
    size_t inner = (size_t)(matrix.transposed ? column : row), outer = (size_t)(matrix.transposed ? row : column);
    return (outer * (size_t)matrix.leading + inner) * element_bytes(matrix);
}

static float load(Matrix matrix, const char *at) {
    float value = 0;
    _Float16 half;
    if (matrix.type == GEMM_FLOAT16) return memcpy(&half, at, 2), half;
    memcpy((char *)&value + 4 - element_bytes(matrix), at, element_bytes(matrix));
    return value;
}

static void store(Matrix matrix, char *at, float value) {
    _Float16 half = (_Float16)value;
    uint32_t bits;
    memcpy(&bits, &value, 4);
    if (matrix.type == GEMM_BFLOAT16) bits = (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
    memcpy(at, matrix.type == GEMM_FLOAT16 ? (void *)&half : (void *)&bits, element_bytes(matrix));
}

static Status multiply(const Task *task, Product p, int index, char *a, char *b, char *c) {
    TRY(task_read(task, a, start(p.a, index), span(p.a, p.m, p.k)));
    TRY(task_read(task, b, start(p.b, index), span(p.b, p.k, p.n)));
    TRY(task_read(task, c, start(p.c, index), span(p.c, p.m, p.n)));
    for (int column = 0; column < p.n; column++) {
        for (int row = 0; row < p.m; row++) {
            float sum = 0;
            for (int i = 0; i < p.k; i++) sum += load(p.a, a + offset(p.a, row, i)) * load(p.b, b + offset(p.b, i, column));
            char *at = c + offset(p.c, row, column);
            store(p.c, at, p.alpha * sum + (p.beta == 0 ? 0 : p.beta * load(p.c, at)));
        }
        size_t first = offset(p.c, 0, column);
        TRY(task_write(task, start(p.c, index) + first, c + first, span(p.c, p.m, 1)));
    }
    return OK;
}

static Status run_product(Task *task) {
    Product p = ((Queued *)task)->product;
    char *a = malloc(span(p.a, p.m, p.k)), *b = malloc(span(p.b, p.k, p.n)), *c = malloc(span(p.c, p.m, p.n));
    Status status = OK;
    for (int index = 0; index < p.count && !status; index++) status = multiply(task, p, index, a, b, c);
    free(a);
    free(b);
    free(c);
    tally("products run");
    return status;
}

static Status check(int device, Product p, Matrix matrix, int rows, int columns, bool writing) {
    REQUIRE(matrix.type == p.c.type && matrix.leading >= (matrix.transposed ? columns : rows));
    Address end = start(matrix, p.count - 1) + span(matrix, rows, columns);
    return range_check(device, start(matrix, 0), end - start(matrix, 0), writing);
}

Status gemm(int device, Stream *stream, Product p) {
    REQUIRE(p.m > 0 && p.n > 0 && p.k > 0 && p.count > 0);
    REQUIRE(p.c.type == GEMM_FLOAT32 || p.c.type == GEMM_FLOAT16 || p.c.type == GEMM_BFLOAT16);
    TRY(check(device, p, p.a, p.m, p.k, false));
    TRY(check(device, p, p.b, p.k, p.n, false));
    TRY(check(device, p, p.c, p.m, p.n, true));
    Queued queued = {{.run = run_product}, p};
    stream_submit(stream, &queued.task, sizeof queued);
    return OK;
}

void blas_destroy(Blas *blas) {
    if (blas->stream > 2 && !object_peek(blas->stream, STREAM)) violation(0, "its stream was destroyed first");
    object_delete(&blas->object);
}
