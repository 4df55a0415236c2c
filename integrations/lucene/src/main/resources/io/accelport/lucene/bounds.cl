// For each vector, a value that its similarity to the query cannot exceed. Quantizer has the mathematics.
//
// Vectors lie in tiles of 1024, of which the last may be narrower. A tile has one column for each vector, so neighbouring
// threads read neighbouring words. Its rows are the vector's words of four codes, and then four floats.

#define TILE 1024
#ifndef COLUMNS
#define COLUMNS 1 // For each thread. A CPU takes a whole tile, so that its compiler vectorises the inner loops.
#endif

kernel void bounds(global const uint *tiles, int count, int words, global const uint *factors, int offset, float scale,
        float term_factor, float error_factor, float length_factor, global float *results) {
    int first = (int) get_global_id(0) * COLUMNS;
    if (first >= count) {
        return;
    }
    int start = first / TILE * TILE;
    int width = min(TILE, count - start);
    int columns = COLUMNS == 1 ? 1 : width;
    global const uint *row = tiles + start * (words + 4) + (first - start);
    uint sums[COLUMNS];
    for (int i = 0; i < columns; i++) {
        sums[i] = (uint) offset;
    }
    for (int word = 0; word < words; word++, row += width) {
        uint f0 = factors[4 * word];
        uint f1 = factors[4 * word + 1];
        uint f2 = factors[4 * word + 2];
        uint f3 = factors[4 * word + 3];
        for (int i = 0; i < columns; i++) {
            uint codes = row[i];
            sums[i] += codes * f0 + (codes >> 8) * f1 + (codes >> 16) * f2 + (codes >> 24) * f3;
        }
    }
    for (int i = 0; i < columns; i++) {
        results[first + i] = scale * (as_float(row[i]) * (float) as_int(sums[i]))
                + term_factor * as_float(row[width + i])
                + error_factor * as_float(row[2 * width + i])
                + length_factor * as_float(row[3 * width + i]);
    }
}
