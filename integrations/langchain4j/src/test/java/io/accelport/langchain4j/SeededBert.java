package io.accelport.langchain4j;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;

/** A small BERT with seeded weights, no size that is a multiple of a block's, and a plain loop that runs it in doubles. */
public final class SeededBert {
    static final int WIDTH = 60;
    static final int HEADS = 5;
    static final int HEAD_SIZE = WIDTH / HEADS;
    static final int EXPANDED = 101;
    static final int LAYERS = 3;
    static final int POSITIONS = 70;
    static final int VOCABULARY = 50;
    static final float EPSILON = 1e-3f;

    static final int CLS = 1;
    static final int SEP = 2;
    static final int FIRST_WORD = 3;

    private final Map<String, float[]> tensors = new HashMap<>();

    /** Returns the same values whenever it is given the same name. */
    float[] tensor(String name, int rows, int columns) {
        return tensors.computeIfAbsent(name, unused -> {
            Random random = new Random(name.hashCode());
            double spread = name.endsWith("weights") ? 1.5 / Math.sqrt(rows) : 0.3;
            float[] values = new float[rows * columns];
            for (int i = 0; i < values.length; i++) {
                values[i] = (float) (random.nextGaussian() * spread + (name.endsWith("scale") ? 1 : 0));
            }
            return values;
        });
    }

    /** Returns a text in which the token with id {@code n} is the word {@code wn}. */
    static String text(Random random, int words) {
        return String.join(
                " ",
                random.ints(words, FIRST_WORD, VOCABULARY)
                        .mapToObj(id -> "w" + id)
                        .toList());
    }

    float[] embed(String text, Pooling pooling) {
        String[] words = text.split(" ", -1);
        double[][] x = new double[Math.min(POSITIONS, words.length + 2)][WIDTH];
        for (int i = 0; i < x.length; i++) {
            int id = i == 0 ? CLS : i == x.length - 1 ? SEP : Integer.parseInt(words[i - 1].substring(1));
            for (int j = 0; j < WIDTH; j++) {
                x[i][j] = (double) tensor("words", VOCABULARY, WIDTH)[id * WIDTH + j]
                        + tensor("positions", POSITIONS, WIDTH)[i * WIDTH + j]
                        + tensor("types", 2, WIDTH)[j];
            }
        }
        x = norm("embeddings", x, new double[x.length][WIDTH]);
        for (int layer = 0; layer < LAYERS; layer++) {
            x = norm(layer + ".attention", x, linear(layer + ".output", attend(layer, x), WIDTH));
            double[][] expanded = linear(layer + ".expand", x, EXPANDED);
            for (double[] row : expanded) {
                Arrays.setAll(row, j -> gelu(row[j]));
            }
            x = norm(layer + ".last", x, linear(layer + ".contract", expanded, WIDTH));
        }
        return unitSum(pooling == Pooling.MEAN ? x : new double[][] {x[0]});
    }

    private double[][] attend(int layer, double[][] x) {
        double[][] queries = linear(layer + ".query", x, WIDTH);
        double[][] keys = linear(layer + ".key", x, WIDTH);
        double[][] values = linear(layer + ".value", x, WIDTH);
        double[][] context = new double[x.length][WIDTH];
        for (int first = 0; first < WIDTH; first += HEAD_SIZE) {
            for (int i = 0; i < x.length; i++) {
                double[] weights = new double[x.length];
                for (int j = 0; j < x.length; j++) {
                    for (int k = first; k < first + HEAD_SIZE; k++) {
                        weights[j] += queries[i][k] * keys[j][k];
                    }
                    weights[j] = Math.exp(weights[j] / Math.sqrt(HEAD_SIZE));
                }
                double total = Arrays.stream(weights).sum();
                for (int j = 0; j < x.length; j++) {
                    for (int k = first; k < first + HEAD_SIZE; k++) {
                        context[i][k] += weights[j] / total * values[j][k];
                    }
                }
            }
        }
        return context;
    }

    private double[][] linear(String name, double[][] x, int outputs) {
        float[] weights = tensor(name + ".weights", x[0].length, outputs);
        float[] bias = tensor(name + ".bias", 1, outputs);
        double[][] y = new double[x.length][outputs];
        for (int i = 0; i < x.length; i++) {
            for (int j = 0; j < outputs; j++) {
                y[i][j] = bias[j];
                for (int k = 0; k < x[i].length; k++) {
                    y[i][j] += x[i][k] * weights[k * outputs + j];
                }
            }
        }
        return y;
    }

    private double[][] norm(String name, double[][] x, double[][] added) {
        float[] scale = tensor(name + ".scale", 1, WIDTH);
        float[] shift = tensor(name + ".shift", 1, WIDTH);
        double[][] y = new double[x.length][WIDTH];
        for (int i = 0; i < x.length; i++) {
            for (int j = 0; j < WIDTH; j++) {
                y[i][j] = x[i][j] + added[i][j];
            }
            double mean = Arrays.stream(y[i]).sum() / WIDTH;
            double variance =
                    Arrays.stream(y[i]).map(v -> (v - mean) * (v - mean)).sum() / WIDTH;
            for (int j = 0; j < WIDTH; j++) {
                y[i][j] = (y[i][j] - mean) / Math.sqrt(variance + EPSILON) * scale[j] + shift[j];
            }
        }
        return y;
    }

    /** Sums the series of the normal distribution, x + x^3 / 3 + x^5 / (3 * 5) + ..., whose terms have one sign. */
    public static double gelu(double x) {
        if (Math.abs(x) > 9) {
            return Math.max(0, x);
        }
        double sum = 0;
        double term = x;
        for (int odd = 3; sum + term != sum; odd += 2) {
            sum += term;
            term *= x * x / odd;
        }
        return x * (0.5 + sum * Math.exp(-x * x / 2) / Math.sqrt(2 * Math.PI));
    }

    private static float[] unitSum(double[][] rows) {
        double[] sum = new double[WIDTH];
        for (double[] row : rows) {
            Arrays.setAll(sum, j -> sum[j] + row[j]);
        }
        double length = Math.sqrt(Arrays.stream(sum).map(v -> v * v).sum());
        float[] unit = new float[WIDTH];
        for (int j = 0; j < WIDTH; j++) {
            unit[j] = (float) (sum[j] / length);
        }
        return unit;
    }
}
