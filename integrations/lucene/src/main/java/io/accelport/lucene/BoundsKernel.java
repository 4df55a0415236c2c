package io.accelport.lucene;

import io.accelport.runtime.Device;
import io.accelport.runtime.DeviceSlice;
import io.accelport.runtime.DeviceStream;
import io.accelport.runtime.Kernel;
import io.accelport.runtime.KernelModule;
import io.accelport.spi.DeviceKind;
import io.accelport.spi.kernel.JavaKernel;
import io.accelport.spi.kernel.KernelImage;
import io.accelport.spi.kernel.LaunchShape;
import java.io.IOException;
import java.io.InputStream;
import java.nio.IntBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/** The kernel of {@code bounds.cl} on one device, and its Java form. */
final class BoundsKernel implements AutoCloseable {
    static final int TILE = 1024;

    private static final String NAME = "bounds";
    private static final String PARAMETERS =
            "uint *tiles, int count, int words, uint *factors, int offset, float scale, "
                    + "float term_factor, float error_factor, float length_factor, float *results";
    private static final int BLOCK = 256;

    private final KernelModule module;
    private final Kernel kernel;
    private final boolean onCpu;
    private final int block;

    BoundsKernel(Device device) throws IOException {
        boolean cpu = device.properties().kind().equals(Optional.of(DeviceKind.CPU));
        module = device.loadModule(KernelImage.ofPortable(source())
                .withFileName("bounds.cl")
                .withConstant("COLUMNS", cpu ? TILE : 1)
                .or(KernelImage.ofJava(Map.of(NAME, JavaKernel.perBlock(PARAMETERS, BoundsKernel::runTile)))));
        try {
            kernel = module.kernel(NAME);
        } catch (RuntimeException e) {
            module.close();
            throw e;
        }
        onCpu = cpu || module.form() == KernelImage.Form.JAVA;
        block = onCpu ? 1 : Math.min(BLOCK, kernel.maxBlockThreads().orElse(BLOCK));
    }

    private static String source() throws IOException {
        try (InputStream text = BoundsKernel.class.getResourceAsStream("bounds.cl")) {
            return new String(Objects.requireNonNull(text, "bounds.cl").readAllBytes(), StandardCharsets.UTF_8);
        }
    }

    boolean isOnCpu() {
        return onCpu;
    }

    void queue(
            DeviceStream stream,
            DeviceSlice tiles,
            int count,
            Quantizer.Query query,
            DeviceSlice factors,
            DeviceSlice results) {
        stream.launch(
                kernel,
                LaunchShape.grid((count - 1) / (onCpu ? TILE : block) + 1).withBlock(block),
                tiles,
                count,
                query.factors().length / Integer.BYTES,
                factors,
                query.offset(),
                query.scale(),
                query.termFactor(),
                query.errorFactor(),
                query.lengthFactor(),
                results);
    }

    private static void runTile(JavaKernel.Invocation at) {
        int start = at.block(0) * TILE;
        int width = Math.min(TILE, at.intArgument(1) - start);
        int words = at.intArgument(2);
        int first = start * (words + Quantizer.EXTRA_ROWS);
        IntBuffer tiles = at.ints(0);
        IntBuffer factors = at.ints(3);
        // The JIT compiler vectorises loops over arrays, and none over buffers.
        int[] row = new int[width];
        int[] sums = new int[width];
        Arrays.fill(sums, at.intArgument(4));
        for (int word = 0; word < words; word++) {
            tiles.get(first + word * width, row);
            int f = 4 * word;
            addProducts(sums, row, factors.get(f), factors.get(f + 1), factors.get(f + 2), factors.get(f + 3));
        }
        float[] results = at.scratchFloats(0, TILE);
        tiles.get(first + words * width, row);
        float scale = at.floatArgument(5);
        for (int i = 0; i < width; i++) {
            results[i] = scale * (Float.intBitsToFloat(row[i]) * (float) sums[i]);
        }
        float[] extra = at.scratchFloats(1, TILE);
        for (int index = 1; index < Quantizer.EXTRA_ROWS; index++) {
            at.readFloats(0, first + (long) (words + index) * width, extra, 0, width);
            addMultiple(results, extra, at.floatArgument(5 + index), width);
        }
        at.writeFloats(9, start, results, 0, width);
    }

    private static void addProducts(int[] sums, int[] row, int f0, int f1, int f2, int f3) {
        for (int i = 0; i < sums.length; i++) {
            int codes = row[i];
            sums[i] += codes * f0 + (codes >>> 8) * f1 + (codes >>> 16) * f2 + (codes >>> 24) * f3;
        }
    }

    private static void addMultiple(float[] results, float[] row, float factor, int width) {
        for (int i = 0; i < width; i++) {
            results[i] += factor * row[i];
        }
    }

    @Override
    public void close() {
        module.close();
    }
}
