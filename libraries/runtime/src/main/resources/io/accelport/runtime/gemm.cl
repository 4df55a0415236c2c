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
#define LOAD16(matrix, index) vload16(0, (matrix) + (index))
#define STORE(value, matrix, index) (matrix)[index] = (value)
#elif TYPE == 1
#define ELEMENT half
#define LOAD(matrix, index) vload_half(index, matrix)
#define LOAD16(matrix, index) vload_half16(0, (matrix) + (index))
#define STORE(value, matrix, index) vstore_half(value, index, matrix)
#else
#define ELEMENT ushort
#define LOAD(matrix, index) as_float((uint) (matrix)[index] << 16)
#define LOAD16(matrix, index) as_float16(convert_uint16(vload16(0, (matrix) + (index))) << 16)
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
// Only OpenCL drivers run this form, so it uses their vector types. The sums of a panel fill most vector registers.
#define DEPTH 128
#define PANEL_ROWS 6
#define PANEL_COLUMNS 16
#define PANELS (TILE_COLUMNS / PANEL_COLUMNS)

// Copies terms of a panel's rows, one row after the other. Missing rows are zeros.
static inline void pack_left(float *target, global const ELEMENT *matrix, long first, long line_step, long term_step,
        int lines, int terms) {
    for (int line = 0; line < PANEL_ROWS; line++, first += line_step, target += DEPTH) {
        int term = 0;
        for (; line < lines && term_step == 1 && term + 16 <= terms; term += 16) {
            vstore16(LOAD16(matrix, first + term), 0, target + term);
        }
        for (; term < terms; term++) {
            target[term] = line < lines ? LOAD(matrix, first + term * term_step) : 0.0f;
        }
    }
}

// Copies terms of a panel's columns, one vector for each term. Missing columns are zeros.
static inline void pack_right(float16 *target, global const ELEMENT *matrix, long first, long line_step, long term_step,
        int lines, int terms) {
    bool whole = line_step == 1 && lines >= PANEL_COLUMNS;
    for (int term = 0; term < terms; term++) {
        target[term] = whole ? LOAD16(matrix, first + term * term_step) : (float16) (0.0f);
    }
    for (int line = 0; !whole && line < min(lines, PANEL_COLUMNS); line++) {
        for (int term = 0; term < terms; term++) {
            ((float *) target)[term * PANEL_COLUMNS + line] = LOAD(matrix, first + line * line_step + term * term_step);
        }
    }
}

static inline void add_panel(float16 *sums, const float *left, const float16 *right, int terms) {
    float16 s0 = sums[0], s1 = sums[PANELS], s2 = sums[2 * PANELS];
    float16 s3 = sums[3 * PANELS], s4 = sums[4 * PANELS], s5 = sums[5 * PANELS];
    for (int term = 0; term < terms; term++) {
        float16 line = right[term];
        s0 += left[term] * line;
        s1 += left[DEPTH + term] * line;
        s2 += left[2 * DEPTH + term] * line;
        s3 += left[3 * DEPTH + term] * line;
        s4 += left[4 * DEPTH + term] * line;
        s5 += left[5 * DEPTH + term] * line;
    }
    sums[0] = s0, sums[PANELS] = s1, sums[2 * PANELS] = s2;
    sums[3 * PANELS] = s3, sums[4 * PANELS] = s4, sums[5 * PANELS] = s5;
}

__attribute__((reqd_work_group_size(1, 1, 1)))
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
    float16 sums[TILE_ROWS * PANELS];
    float left[PANEL_ROWS * DEPTH];
    float16 right[PANELS * DEPTH];
    int panels = (columns - 1) / PANEL_COLUMNS + 1;
    for (int i = 0; i < min(rows + PANEL_ROWS, TILE_ROWS); i++) {
        for (int j = 0; j < panels; j++) {
            sums[i * PANELS + j] = 0.0f;
        }
    }
    for (int rest = k; rest > 0; rest -= DEPTH) {
        int terms = min(rest, DEPTH);
        for (int j = 0; j < panels; j++) {
            pack_right(right + j * DEPTH, b, in_b + j * PANEL_COLUMNS * b_line_step + (k - rest) * b_term_step,
                    b_line_step, b_term_step, columns - j * PANEL_COLUMNS, terms);
        }
        for (int i = 0; i < rows; i += PANEL_ROWS) {
            pack_left(left, a, in_a + i * a_line_step + (k - rest) * a_term_step, a_line_step, a_term_step, rows - i,
                    terms);
            for (int j = 0; j < panels; j++) {
                add_panel(sums + i * PANELS + j, left, right + j * DEPTH, terms);
            }
        }
    }
    for (int i = 0; i < rows; i++, in_c += c_row_step) {
        int j = 0;
#if TYPE == 0
        for (; j + PANEL_COLUMNS <= columns; j += PANEL_COLUMNS) {
            float16 product = alpha * sums[i * PANELS + j / PANEL_COLUMNS];
            vstore16(beta == 0.0f ? product : product + beta * LOAD16(c, in_c + j), 0, c + in_c + j);
        }
#endif
        for (; j < columns; j++) {
            store_result(c, in_c + j, ((float *) sums)[i * TILE_COLUMNS + j], alpha, beta);
        }
    }
#endif
}
