package io.accelport.prove;

import io.accelport.langchain4j.internal.onnx.Bert;
import java.nio.FloatBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * An encoder with the shape of all-MiniLM-L6-v2, a small vocabulary and seeded weights. {@code
 * src/test/python/encoder_outputs.py} draws the same numbers in the same order.
 */
final class SeededModel {
    static final int LONGEST_TEXT = 128;

    private static final int WIDTH = 384;
    private static final int HEADS = 12;
    private static final int LAYERS = 6;
    private static final int VOCABULARY = 1000;

    private long drawn;

    private SeededModel() {}

    static List<int[]> texts() {
        int[] lengths = {LONGEST_TEXT, 3, 17, 17};
        return IntStream.range(0, lengths.length)
                .mapToObj(text -> IntStream.range(0, lengths[text])
                        .map(position -> (101 * text + 37 * position) % VOCABULARY)
                        .toArray())
                .toList();
    }

    static Bert create() {
        SeededModel seeds = new SeededModel();
        FloatBuffer words = seeds.tensor(VOCABULARY * WIDTH, 0, 1);
        FloatBuffer positions = seeds.tensor(LONGEST_TEXT * WIDTH, 0, 0.5f);
        FloatBuffer tokenType = seeds.tensor(WIDTH, 0, 0.125f);
        Bert.Norm norm = seeds.norm();
        List<Bert.Layer> layers = new ArrayList<>();
        for (int i = 0; i < LAYERS; i++) {
            layers.add(seeds.layer());
        }
        return new Bert(WIDTH, words, positions, tokenType, norm, layers);
    }

    /** The large queries and keys keep the attention far from uniform, so that a wrong score shows. */
    private Bert.Layer layer() {
        Bert.Attention attention = new Bert.Attention(
                HEADS,
                (float) Math.sqrt((double) HEADS / WIDTH),
                linear(WIDTH, WIDTH, 0.125f),
                linear(WIDTH, WIDTH, 0.125f),
                linear(WIDTH, WIDTH, 0.0625f),
                linear(WIDTH, WIDTH, 0.0625f));
        return new Bert.Layer(
                attention, norm(), linear(WIDTH, 4 * WIDTH, 0.0625f), linear(4 * WIDTH, WIDTH, 0.03125f), norm());
    }

    private Bert.Linear linear(int inputs, int outputs, float spread) {
        return new Bert.Linear(inputs, outputs, tensor(inputs * outputs, 0, spread), tensor(outputs, 0, 0.125f));
    }

    private Bert.Norm norm() {
        return new Bert.Norm(tensor(WIDTH, 1, 0.25f), tensor(WIDTH, 0, 0.125f), 1e-12f);
    }

    /** Draws from SplitMix64, keeping 16 bits so that each value is exact in any precision. */
    private FloatBuffer tensor(int count, float centre, float spread) {
        float[] values = new float[count];
        for (int i = 0; i < count; i++) {
            long bits = ++drawn * 0x9e3779b97f4a7c15L;
            bits = (bits ^ (bits >>> 30)) * 0xbf58476d1ce4e5b9L;
            bits = (bits ^ (bits >>> 27)) * 0x94d049bb133111ebL;
            values[i] = centre + spread * ((bits >>> 48) / 32768f - 1);
        }
        return FloatBuffer.wrap(values);
    }
}
