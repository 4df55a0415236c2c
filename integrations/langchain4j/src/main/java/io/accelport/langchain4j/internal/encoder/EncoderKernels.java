package io.accelport.langchain4j.internal.encoder;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.accelport.runtime.Device;
import io.accelport.runtime.DeviceSlice;
import io.accelport.runtime.DeviceStream;
import io.accelport.runtime.Kernel;
import io.accelport.runtime.KernelModule;
import io.accelport.spi.kernel.KernelImage;
import io.accelport.spi.kernel.LaunchShape;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Objects;

/** Launches the kernels of {@code encoder.cl}, or their Java twins, whichever form the device took. */
final class EncoderKernels {
    /** The rows of a block, as in {@code encoder.cl}. */
    static final int ROWS = 8;

    /** The columns that one row of the softmax's grid covers. */
    static final int SOFTMAX_COLUMNS = 1024;

    private static final int LANES = 32;
    private static final int SOFTMAX_THREADS = 128;
    private static final String SOURCE = "encoder.cl";

    private final Kernel embed;
    private final Kernel broadcast;
    private final Kernel gelu;
    private final Kernel normalize;
    private final Kernel softmax;
    private final Kernel pool;

    EncoderKernels(KernelModule module) {
        embed = module.kernel("embed");
        broadcast = module.kernel("broadcast");
        gelu = module.kernel("gelu");
        normalize = module.kernel("normalize_rows");
        softmax = module.kernel("softmax");
        pool = module.kernel("pool");
    }

    static KernelModule load(Device device) {
        try (InputStream source = Objects.requireNonNull(EncoderKernels.class.getResourceAsStream(SOURCE), SOURCE)) {
            return device.loadModule(KernelImage.ofPortable(new String(source.readAllBytes(), UTF_8))
                    .withFileName(SOURCE)
                    .or(KernelImage.ofJava(JavaKernels.all())));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    void embed(DeviceStream stream, Matrix x, DeviceSlice words, DeviceSlice positions, DeviceSlice tokens) {
        stream.launch(embed, eachElement(x), x.data(), words, positions, tokens, x.rows(), x.width());
    }

    void broadcast(DeviceStream stream, Matrix x, DeviceSlice bias) {
        stream.launch(broadcast, eachElement(x), x.data(), bias, x.rows(), x.width());
    }

    void gelu(DeviceStream stream, Matrix x, DeviceSlice bias) {
        stream.launch(gelu, eachElement(x), x.data(), bias, x.rows(), x.width());
    }

    void normalize(DeviceStream stream, Matrix x, DeviceSlice bias, DeviceWeights.Norm norm) {
        LaunchShape shape = LaunchShape.grid(1, blocks(x.rows(), ROWS), 1).withBlock(LANES, ROWS, 1);
        stream.launch(
                normalize, shape, x.data(), bias, norm.scale(), norm.shift(), norm.epsilon(), x.rows(), x.width());
    }

    void softmax(DeviceStream stream, Matrix x) {
        LaunchShape shape = LaunchShape.grid(SOFTMAX_COLUMNS / SOFTMAX_THREADS, blocks(x.width(), SOFTMAX_COLUMNS), 1)
                .withBlock(SOFTMAX_THREADS);
        stream.launch(softmax, shape, x.data(), x.rows(), x.width());
    }

    void pool(DeviceStream stream, Matrix sums, DeviceSlice x, DeviceSlice texts) {
        stream.launch(pool, eachElement(sums), sums.data(), x, texts, sums.rows(), sums.width());
    }

    private static LaunchShape eachElement(Matrix x) {
        return LaunchShape.grid(blocks(x.width(), LANES), blocks(x.rows(), ROWS), 1)
                .withBlock(LANES, ROWS, 1);
    }

    private static int blocks(int items, int inBlock) {
        return (items + inBlock - 1) / inBlock;
    }
}
