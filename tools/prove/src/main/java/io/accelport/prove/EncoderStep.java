package io.accelport.prove;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.accelport.langchain4j.internal.encoder.Encoder;
import io.accelport.runtime.Device;
import io.accelport.spi.kernel.KernelImage;
import io.accelport.spi.kernel.Kernels;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.Stream;

/** Runs the embedding model's encoder with seeded weights, and compares its vectors with those that PyTorch gave. */
final class EncoderStep {
    /** The vectors have length 1, so a typical value is 0.05. */
    private static final double TOLERANCE = 1e-5;

    private EncoderStep() {}

    static void needsKernels(Device device) {
        if (!device.supports(Kernels.class) || !device.kernelForms().contains(KernelImage.Form.JAVA)) {
            KernelSteps.build(device);
        }
    }

    static Outcome run(Device device) {
        List<double[]> stored = storedVectors();
        float[][] vectors;
        try (Encoder encoder = new Encoder(device, SeededModel.create(), SeededModel.LONGEST_TEXT)) {
            vectors = encoder.encode(SeededModel.texts(), true);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException(e);
        }
        double largest = 0;
        for (int text = 0; text < vectors.length; text++) {
            largest = Math.max(
                    largest, Expect.near("The vector of text " + text, stored.get(text), vectors[text], TOLERANCE));
        }
        return Outcome.passed(String.format(
                Locale.ROOT,
                "Six layers with seeded weights give PyTorch's stored vectors for %d texts, to within %.1e.",
                vectors.length,
                largest));
    }

    private static List<double[]> storedVectors() {
        try (InputStream in = Objects.requireNonNull(EncoderStep.class.getResourceAsStream("encoder-outputs.txt"))) {
            return new String(in.readAllBytes(), US_ASCII)
                    .lines()
                    .filter(line -> !line.startsWith("#"))
                    .map(line -> Stream.of(line.split(" ", -1))
                            .mapToDouble(Double::parseDouble)
                            .toArray())
                    .toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
