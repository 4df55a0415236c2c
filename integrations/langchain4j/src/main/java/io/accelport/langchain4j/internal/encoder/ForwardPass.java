package io.accelport.langchain4j.internal.encoder;

import io.accelport.langchain4j.internal.encoder.DeviceWeights.Layer;
import io.accelport.langchain4j.internal.encoder.DeviceWeights.Linear;
import io.accelport.runtime.DeviceBuffer;
import io.accelport.runtime.DeviceSlice;
import io.accelport.runtime.DeviceStream;
import io.accelport.runtime.NamedRange;
import io.accelport.spi.kernel.Gemm;
import org.jspecify.annotations.Nullable;

/** Runs one batch at a time through the model, on a stream and in memory of its own. */
final class ForwardPass {
    /**
     * The size of the largest batch, and of the memory for it.
     *
     * @param scratchWidth the floats that a row needs for its attention scores or its feed-forward block
     */
    record Capacity(int rows, int width, int scratchWidth) {
        /** A row has two indices, and at worst it is a text, which has three. */
        private static final int INDICES_PER_ROW = 5;

        /** Products of more rows are hardly faster, and other callers would wait longer for their turn. */
        private static final int MOST_ROWS = 4096;

        static Capacity within(long bytes, DeviceWeights weights, int longestText) {
            int scratchWidth = weights.layers().stream()
                    .mapToInt(layer ->
                            Math.max(layer.heads() * longestText, layer.expand().outputs()))
                    .max()
                    .orElseThrow();
            long rows = bytes / (Float.BYTES * (5L * weights.width() + scratchWidth + INDICES_PER_ROW));
            rows = Math.min(rows, MOST_ROWS);
            return new Capacity((int) Math.max(rows, longestText), weights.width(), scratchWidth);
        }

        long bytes() {
            return 2 * partOf(width) + partOf(3L * width) + partOf(scratchWidth) + partOf(INDICES_PER_ROW);
        }

        private long partOf(long perRow) {
            return Layout.bytesFor(rows * perRow);
        }
    }

    private final DeviceStream stream;
    private final DeviceWeights weights;
    private final EncoderKernels kernels;
    private final @Nullable BatchGraphs graphs;
    private final int width;
    private final DeviceSlice hiddenMemory;
    private final DeviceSlice contextMemory;
    private final DeviceSlice projectionMemory;
    private final DeviceSlice scratch;
    private final DeviceSlice indexMemory;

    ForwardPass(
            DeviceStream stream,
            DeviceBuffer memory,
            Capacity capacity,
            DeviceWeights weights,
            EncoderKernels kernels,
            @Nullable BatchGraphs graphs) {
        this.stream = stream;
        this.weights = weights;
        this.kernels = kernels;
        this.graphs = graphs;
        width = weights.width();
        long rows = capacity.rows();
        Layout layout = new Layout(memory);
        hiddenMemory = layout.take(rows * width);
        contextMemory = layout.take(rows * width);
        projectionMemory = layout.take(rows * 3 * width);
        scratch = layout.take(rows * capacity.scratchWidth());
        indexMemory = layout.take(rows * Capacity.INDICES_PER_ROW);
    }

    /** Returns, text after text, the sum of the last layer's vectors for all of its tokens or for the first. */
    float[] run(Batch batch, boolean poolAllTokens) {
        Matrix sums = Matrix.in(contextMemory, batch.texts(), width);
        float[] result = new float[batch.texts() * width];
        try (NamedRange range = stream.range("embed batch")) {
            stream.copy(batch.indices(poolAllTokens), indexMemory);
            if (graphs != null) {
                graphs.launch(batch, () -> queue(batch, sums));
            } else {
                queue(batch, sums);
            }
            stream.copy(sums.data(), result);
        }
        return result;
    }

    private void queue(Batch batch, Matrix sums) {
        long tokenBytes = 2L * batch.rows() * Integer.BYTES;
        Matrix hidden = Matrix.in(hiddenMemory, batch.rows(), width);
        kernels.embed(stream, hidden, weights.words(), weights.positions(), indexMemory.slice(0, tokenBytes));
        kernels.normalize(stream, hidden, weights.tokenType(), weights.norm());
        for (Layer layer : weights.layers()) {
            try (NamedRange range = stream.range("attention")) {
                attend(layer, hidden, batch);
            }
            try (NamedRange range = stream.range("feed-forward")) {
                feedForward(layer, hidden);
            }
        }
        kernels.pool(stream, sums, hidden.data(), indexMemory.slice(tokenBytes, 3L * batch.texts() * Integer.BYTES));
    }

    private void attend(Layer layer, Matrix hidden, Batch batch) {
        Matrix projected = Matrix.in(projectionMemory, batch.rows(), 3 * width);
        Matrix context = Matrix.in(contextMemory, batch.rows(), width);
        kernels.broadcast(stream, projected, layer.projection().bias());
        multiply(hidden, layer.projection(), projected, 1);
        for (Batch.Group group : batch.groups()) {
            attendWithin(group, layer, projected, context);
        }
        // Adding the product to the layer's input makes the residual sum.
        multiply(context, layer.output(), hidden, 1);
        kernels.normalize(stream, hidden, layer.output().bias(), layer.attentionNorm());
    }

    /** The scores have a row for each key, and a column for each query of each head of each text. */
    private void attendWithin(Batch.Group group, Layer layer, Matrix projected, Matrix context) {
        int length = group.length();
        int headSize = width / layer.heads();
        int heads = group.texts() * layer.heads();
        int tokenStep = group.texts() * projected.width();
        DeviceSlice queries = projected.from(group.firstRow(), 0);
        DeviceSlice keys = projected.from(group.firstRow(), headSize);
        DeviceSlice values = projected.from(group.firstRow(), 2 * headSize);
        Matrix scores = Matrix.in(scratch, length, heads * length);

        Gemm score = Gemm.builder(length, length, headSize)
                .transpose(false, true)
                .alpha(layer.scale())
                .leadingDimensions(tokenStep, tokenStep, scores.width())
                .batch(heads, 3L * headSize, 3L * headSize, length)
                .build();
        stream.gemm(score, keys, queries, scores.data());
        kernels.softmax(stream, scores);
        Gemm mix = Gemm.builder(length, headSize, length)
                .transpose(true, false)
                .leadingDimensions(scores.width(), tokenStep, group.texts() * width)
                .batch(heads, length, 3L * headSize, headSize)
                .build();
        stream.gemm(mix, scores.data(), values, context.from(group.firstRow(), 0));
    }

    private void feedForward(Layer layer, Matrix hidden) {
        Matrix expanded = Matrix.in(scratch, hidden.rows(), layer.expand().outputs());
        multiply(hidden, layer.expand(), expanded, 0);
        kernels.gelu(stream, expanded, layer.expand().bias());
        multiply(expanded, layer.contract(), hidden, 1);
        kernels.normalize(stream, hidden, layer.contract().bias(), layer.outputNorm());
    }

    private void multiply(Matrix input, Linear linear, Matrix output, float beta) {
        Gemm product = Gemm.builder(input.rows(), output.width(), input.width())
                .beta(beta)
                .build();
        stream.gemm(product, input.data(), linear.weights(), output.data());
    }
}
