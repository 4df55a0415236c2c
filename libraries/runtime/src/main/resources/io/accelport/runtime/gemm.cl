// C = alpha * op(A) * op(B) + beta * C, for a device without a BLAS. Each block computes one tile of one result.
//
// A line is a row of op(A) or a column of op(B), and a term is an element of a line. So the two steps of a factor say
// whether it is transposed, and one of them is 1.

#ifndef TYPE
#define TYPE 0 // 0 is FLOAT32, 1 is FLOAT16 and 2 is BFLOAT16
#endif
#ifndef SIDE
#define SIDE 16 // A block has SIDE * SIDE threads. A side of 1 selects the form for a CPU.
#endif
#ifndef TILE_ROWS
#define TILE_ROWS (4 * SIDE)
#define TILE_COLUMNS (4 * SIDE)
#endif

#if TYPE == 0
#define ELEMENT float
#define LOAD(matrix, index) (matrix)[index]
#define STORE(value, matrix, index) (matrix)[index] = (value)
#elif TYPE == 1
#define ELEMENT half
#define LOAD(matrix, index) vload_half(index, matrix)
#define STORE(value, matrix, index) vstore_half(value, index, matrix)
#else
#define ELEMENT ushort
#define LOAD(matrix, index) as_float((uint) (matrix)[index] << 16)
#define STORE(value, matrix, index) (matrix)[index] = to_bfloat16(value)

static inline ushort to_bfloat16(float value) {
    uint bits = as_uint(value);
    return (ushort) (isnan(value) ? 0x7fc0u : (bits + 0x7fffu + ((bits >> 16) & 1u)) >> 16);
}
#endif

static inline void store_result(global ELEMENT *c, long index, float sum, float alpha, float beta) {
    float value = beta == 0.0f ? alpha * sum : alpha * sum + beta * LOAD(c, index);
    STORE(value, c, index);
}

#if SIDE > 1
#define DEPTH 16
// The spare element puts the terms of one line in different banks of local memory.
#define PITCH (TILE_ROWS + 1)

// Copies DEPTH terms of a tile's lines, padded with zeros. Neighbouring threads read neighbouring elements.
static inline void stage(local float *target, global const ELEMENT *matrix, long first, long line_step, long term_step,
        int lines, int terms) {
    for (int at = (int) get_local_id(0); at < TILE_ROWS * DEPTH; at += SIDE * SIDE) {
        int line = term_step == 1 ? at / DEPTH : at % TILE_ROWS;
        int term = term_step == 1 ? at % DEPTH : at / TILE_ROWS;
        target[term * PITCH + line] =
                line < lines && term < terms ? LOAD(matrix, first + line * line_step + term * term_step) : 0.0f;
    }
}
#else
#define DEPTH 128
// The sums of a panel fill most of the vector registers.
#define PANEL_ROWS 6
#define PANEL_COLUMNS 16

// Copies terms of some lines so that the lines lie side by side, padded with zeros up to the width.
static inline void pack(float *target, int width, global const ELEMENT *matrix, long first, long line_step,
        long term_step, int lines, int terms) {
    if (line_step == 1 && lines >= width) {
        for (int term = 0; term < terms; term++) {
            for (int line = 0; line < width; line++) {
                target[term * width + line] = LOAD(matrix, first + term * term_step + line);
            }
        }
        return;
    }
    for (int line = 0; line < width; line++) {
        for (int term = 0; term < terms; term++) {
            target[term * width + line] = line < lines ? LOAD(matrix, first + line * line_step + term * term_step) : 0.0f;
        }
    }
}

static inline void add_panel(float *restrict sums, const float *restrict left, const float *restrict right, int terms) {
    float panel[PANEL_ROWS][PANEL_COLUMNS];
#pragma unroll
    for (int i = 0; i < PANEL_ROWS; i++) {
#pragma unroll
        for (int j = 0; j < PANEL_COLUMNS; j++) {
            panel[i][j] = sums[i * TILE_COLUMNS + j];
        }
    }
    for (int term = 0; term < terms; term++) {
#pragma unroll
        for (int i = 0; i < PANEL_ROWS; i++) {
#pragma unroll
            for (int j = 0; j < PANEL_COLUMNS; j++) {
                panel[i][j] += left[term * PANEL_ROWS + i] * right[term * PANEL_COLUMNS + j];
            }
        }
    }
#pragma unroll
    for (int i = 0; i < PANEL_ROWS; i++) {
#pragma unroll
        for (int j = 0; j < PANEL_COLUMNS; j++) {
            sums[i * TILE_COLUMNS + j] = panel[i][j];
        }
    }
}
#endif

kernel void gemm(int m, int n, int k, float alpha, float beta,
        global const ELEMENT *a, long a_line_step, long a_term_step, long a_stride,
        global const ELEMENT *b, long b_line_step, long b_term_step, long b_stride,
        global ELEMENT *c, long c_row_step, long c_stride, long first_tile) {
    long tile = first_tile + (long) get_group_id(0);
    int across = (n - 1) / TILE_COLUMNS + 1;
    int down = (m - 1) / TILE_ROWS + 1;
    int column = (int) (tile % across) * TILE_COLUMNS;
    int row = (int) (tile / across % down) * TILE_ROWS;
    long batch = tile / across / down;
    int rows = min(m - row, TILE_ROWS);
    int columns = min(n - column, TILE_COLUMNS);
    long in_a = batch * a_stride + row * a_line_step;
    long in_b = batch * b_stride + column * b_line_step;
    long in_c = batch * c_stride + row * c_row_step + column;

#if SIDE > 1
    local float left[DEPTH * PITCH];
    local float right[DEPTH * PITCH];
    int x = (int) get_local_id(0) % SIDE;
    int y = (int) get_local_id(0) / SIDE;
    float sums[4][4] = {{0.0f}};
    for (int terms = k; terms > 0; terms -= DEPTH) {
        stage(left, a, in_a + (k - terms) * a_term_step, a_line_step, a_term_step, rows, terms);
        stage(right, b, in_b + (k - terms) * b_term_step, b_line_step, b_term_step, columns, terms);
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int term = 0; term < DEPTH; term++) {
#pragma unroll
            for (int i = 0; i < 4; i++) {
#pragma unroll
                for (int j = 0; j < 4; j++) {
                    sums[i][j] += left[term * PITCH + y + i * SIDE] * right[term * PITCH + x + j * SIDE];
                }
            }
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
#pragma unroll
    for (int i = 0; i < 4; i++) {
#pragma unroll
        for (int j = 0; j < 4; j++) {
            if (y + i * SIDE < rows && x + j * SIDE < columns) {
                store_result(c, in_c + (y + i * SIDE) * c_row_step + x + j * SIDE, sums[i][j], alpha, beta);
            }
        }
    }
#else
    float sums[TILE_ROWS * TILE_COLUMNS];
    float left[DEPTH * PANEL_ROWS];
    float right[DEPTH * TILE_COLUMNS];
    for (int at = 0; at < min(rows + PANEL_ROWS, TILE_ROWS) * TILE_COLUMNS; at++) {
        sums[at] = 0.0f;
    }
    for (int rest = k; rest > 0; rest -= DEPTH) {
        int terms = min(rest, DEPTH);
        for (int j = 0; j < columns; j += PANEL_COLUMNS) {
            pack(right + j * DEPTH, PANEL_COLUMNS, b, in_b + j * b_line_step + (k - rest) * b_term_step, b_line_step,
                    b_term_step, columns - j, terms);
        }
        for (int i = 0; i < rows; i += PANEL_ROWS) {
            pack(left, PANEL_ROWS, a, in_a + i * a_line_step + (k - rest) * a_term_step, a_line_step, a_term_step,
                    rows - i, terms);
            for (int j = 0; j < columns; j += PANEL_COLUMNS) {
                add_panel(sums + i * TILE_COLUMNS + j, left, right + j * DEPTH, terms);
            }
        }
    }
    for (int i = 0; i < rows; i++) {
        for (int j = 0; j < columns; j++) {
            store_result(c, in_c + i * c_row_step + j, sums[i * TILE_COLUMNS + j], alpha, beta);
        }
    }
#endif
}
