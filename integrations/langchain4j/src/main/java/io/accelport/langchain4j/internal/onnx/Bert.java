package io.accelport.langchain4j.internal.onnx;

import java.nio.FloatBuffer;
import java.util.List;

/**
 * A BERT encoder on the Java heap. Matrices are row-major.
 *
 * @param words a row for each token id
 * @param positions a row for each place in a text
 * @param tokenType the row that is added to every token of a single text
 */
public record Bert(
        int width, FloatBuffer words, FloatBuffer positions, FloatBuffer tokenType, Norm norm, List<Layer> layers) {
    /** Maps a row {@code x} to {@code x * weights + bias}. */
    public record Linear(int inputs, int outputs, FloatBuffer weights, FloatBuffer bias) {}

    public record Norm(FloatBuffer scale, FloatBuffer shift, float epsilon) {}

    /** Its scale is the factor on the scores before the softmax. */
    public record Attention(int heads, float scale, Linear query, Linear key, Linear value, Linear output) {}

    public record Layer(Attention attention, Norm attentionNorm, Linear expand, Linear contract, Norm outputNorm) {}

    public int vocabularySize() {
        return words.remaining() / width;
    }

    public int mostTokens() {
        return positions.remaining() / width;
    }
}
