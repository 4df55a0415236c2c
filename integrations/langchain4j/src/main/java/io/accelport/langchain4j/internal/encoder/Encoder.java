package io.accelport.langchain4j.internal.encoder;

import io.accelport.langchain4j.internal.onnx.Bert;
import io.accelport.runtime.Device;
import io.accelport.runtime.DeviceBuffer;
import io.accelport.runtime.DeviceStream;
import io.accelport.runtime.KernelModule;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.stream.IntStream;

/**
 * A BERT encoder on a device. It takes all of its memory at the start, and callers take turns with it batch by batch, so
 * neither the number of texts nor the number of callers adds to it.
 */
public final class Encoder implements AutoCloseable {
    /** With two, a short request need not wait for the batch of one long request. */
    private static final int STREAMS = 2;

    private static final long BYTES_PER_STREAM = 56L << 20;

    private final Deque<Runnable> closers = new ArrayDeque<>();
    private final BlockingQueue<ForwardPass> idle = new ArrayBlockingQueue<>(STREAMS, true);
    private final int width;
    private final int rowsPerBatch;

    /** Loads a model, for texts of up to {@code longestText} tokens. If that fails, nothing is left on the device. */
    public Encoder(Device device, Bert model, int longestText) {
        this(device, model, longestText, false);
    }

    /** As the other constructor, and with {@code asGraphs} each batch is replayed as a graph. */
    public Encoder(Device device, Bert model, int longestText, boolean asGraphs) {
        width = model.width();
        try {
            KernelModule module = EncoderKernels.load(device);
            closers.push(module::close);
            EncoderKernels kernels = new EncoderKernels(module);
            DeviceStream loading = newStream(device);
            DeviceWeights weights =
                    DeviceWeights.upload(model, loading, allocate(loading, DeviceWeights.bytesFor(model)));
            loading.synchronize();

            ForwardPass.Capacity capacity = ForwardPass.Capacity.within(BYTES_PER_STREAM, weights, longestText);
            rowsPerBatch = capacity.rows();
            for (int i = 0; i < STREAMS; i++) {
                DeviceStream stream = newStream(device);
                DeviceBuffer memory = allocate(stream, capacity.bytes());
                BatchGraphs graphs = new BatchGraphs(stream);
                closers.push(graphs::close);
                idle.add(new ForwardPass(stream, memory, capacity, weights, kernels, asGraphs ? graphs : null));
            }
        } catch (RuntimeException | Error failure) {
            try {
                close();
            } catch (RuntimeException alsoFailed) {
                failure.addSuppressed(alsoFailed);
            }
            throw failure;
        }
    }

    private DeviceStream newStream(Device device) {
        DeviceStream stream = device.newStream();
        closers.push(stream::close);
        return stream;
    }

    private DeviceBuffer allocate(DeviceStream stream, long bytes) {
        DeviceBuffer buffer = stream.allocate(bytes);
        closers.push(buffer::close);
        return buffer;
    }

    /**
     * Returns a vector of length 1 for each text, from the mean of its tokens' vectors or from its first token's.
     *
     * @param texts token ids, which must be in the model's vocabulary
     */
    public float[][] encode(List<int[]> texts, boolean poolAllTokens) throws InterruptedException {
        List<Integer> order = IntStream.range(0, texts.size())
                .boxed()
                .sorted(Comparator.comparingInt(text -> texts.get(text).length))
                .toList();
        List<int[]> sorted = order.stream().map(texts::get).toList();
        float[][] vectors = new float[texts.size()][];
        for (int first = 0; first < sorted.size(); ) {
            Batch batch = new Batch(sorted.subList(first, endOfBatch(sorted, first)));
            float[] sums = run(batch, poolAllTokens);
            for (int text = 0; text < batch.texts(); text++) {
                vectors[order.get(first++)] = normalized(Arrays.copyOfRange(sums, text * width, (text + 1) * width));
            }
        }
        return vectors;
    }

    private int endOfBatch(List<int[]> texts, int first) {
        int rows = texts.get(first).length;
        int end = first + 1;
        while (end < texts.size() && rows + texts.get(end).length <= rowsPerBatch) {
            rows += texts.get(end++).length;
        }
        return end;
    }

    private float[] run(Batch batch, boolean poolAllTokens) throws InterruptedException {
        ForwardPass pass = idle.take();
        try {
            return pass.run(batch, poolAllTokens);
        } finally {
            idle.add(pass);
        }
    }

    private static float[] normalized(float[] vector) {
        double squares = 0;
        for (float value : vector) {
            squares += (double) value * value;
        }
        double factor = 1 / Math.sqrt(squares);
        for (int i = 0; i < vector.length; i++) {
            vector[i] = (float) (vector[i] * factor);
        }
        return vector;
    }

    /** Releases the memory, the streams and the kernels. Call it when no other call is running. */
    @Override
    public void close() {
        Runnable next = closers.poll();
        if (next != null) {
            try {
                next.run();
            } finally {
                close();
            }
        }
    }
}
