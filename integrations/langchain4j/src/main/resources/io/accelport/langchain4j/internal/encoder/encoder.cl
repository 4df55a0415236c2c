// The steps of a BERT encoder between its matrix products. Matrices are row-major, with a row for each token.
// EncoderKernels gives the launch shapes, and JavaKernels does the same work on the host.

// A block is LANES threads along x and ROWS along y, except in softmax.
#define LANES 32
#define ROWS 8

kernel void embed(global float *x, global const float *words, global const float *positions,
                  global const int *tokens, int rows, int width) {
    int column = get_global_id(0), row = get_global_id(1);
    if (row < rows && column < width) {
        long word = tokens[2 * row], position = tokens[2 * row + 1];
        x[row * width + column] = words[word * width + column] + positions[position * width + column];
    }
}

kernel void broadcast(global float *x, global const float *bias, int rows, int width) {
    int column = get_global_id(0), row = get_global_id(1);
    if (row < rows && column < width) {
        x[row * width + column] = bias[column];
    }
}

// erfc(a / sqrt(2)) is p(a)^-16 to within 3e-7 (Abramowitz and Stegun, 7.1.28). Unlike erf, CPU drivers vectorise this.
kernel void gelu(global float *x, global const float *bias, int rows, int width) {
    int column = get_global_id(0), row = get_global_id(1);
    if (row < rows && column < width) {
        float value = x[row * width + column] + bias[column];
        float a = fabs(value);
        float p = 1 + a * (4.98673470e-2f + a * (2.11410061e-2f + a * (3.27762630e-3f
                + a * (3.80036e-5f + a * (4.88906e-5f + a * 5.38298e-6f)))));
        p *= p;
        p *= p;
        p *= p;
        p *= p;
        x[row * width + column] = 0.5f * (value + a - a / p);
    }
}

// Adds the bias to each row, and applies a layer normalisation.
kernel void normalize_rows(global float *x, global const float *bias, global const float *scale,
                           global const float *shift, float epsilon, int rows, int width) {
    local float sums[ROWS * LANES];
    local float squares[ROWS * LANES];
    int lane = get_local_id(0), first = get_local_id(1) * LANES, row = get_global_id(1);
    int end = row < rows ? width : 0;

    float sum = 0;
    for (int i = lane; i < end; i += LANES) {
        sum += x[row * width + i] + bias[i];
    }
    sums[first + lane] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    float mean = 0;
    for (int i = 0; i < LANES; i++) {
        mean += sums[first + i];
    }
    mean /= width;

    float square = 0;
    for (int i = lane; i < end; i += LANES) {
        float centred = x[row * width + i] + bias[i] - mean;
        square += centred * centred;
    }
    squares[first + lane] = square;
    barrier(CLK_LOCAL_MEM_FENCE);
    float variance = 0;
    for (int i = 0; i < LANES; i++) {
        variance += squares[first + i];
    }
    float factor = 1 / sqrt(variance / width + epsilon);

    for (int i = lane; i < end; i += LANES) {
        x[row * width + i] = (x[row * width + i] + bias[i] - mean) * factor * scale[i] + shift[i];
    }
}

// Works down each column, so that neighbouring threads read neighbouring floats and need no barrier.
kernel void softmax(global float *x, int rows, int width) {
    int column = get_group_id(1) * get_global_size(0) + get_global_id(0);
    if (column < width) {
        float largest = -FLT_MAX;
        for (int row = 0; row < rows; row++) {
            largest = fmax(largest, x[row * width + column]);
        }
        float sum = 0;
        for (int row = 0; row < rows; row++) {
            float weight = exp(x[row * width + column] - largest);
            x[row * width + column] = weight;
            sum += weight;
        }
        float factor = 1 / sum;
        for (int row = 0; row < rows; row++) {
            x[row * width + column] *= factor;
        }
    }
}

// Sums rows of x for each text. A text is three numbers: its first row, the step to its next row, and how many to sum.
kernel void pool(global float *sums, global const float *x, global const int *texts, int rows, int width) {
    int column = get_global_id(0), text = get_global_id(1);
    if (text < rows && column < width) {
        int first = texts[3 * text], step = texts[3 * text + 1], count = texts[3 * text + 2];
        float sum = 0;
        for (int i = 0; i < count; i++) {
            sum += x[(first + i * step) * width + column];
        }
        sums[text * width + column] = sum;
    }
}
