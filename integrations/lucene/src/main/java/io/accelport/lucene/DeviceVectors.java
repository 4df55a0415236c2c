package io.accelport.lucene;

import static io.accelport.lucene.BoundsKernel.TILE;

import io.accelport.runtime.DeviceBuffer;
import io.accelport.runtime.DeviceStream;
import io.accelport.runtime.HostBuffer;
import java.io.IOException;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.DoubleUnaryOperator;

/** One field's vectors in device memory, in the layout of {@code bounds.cl}. */
final class DeviceVectors implements AutoCloseable {
    /** Every OpenCL device can allocate this much at once, and an {@code int} can index it. */
    static final int LARGEST_BUFFER = 128 << 20;

    /** An upload waits for the device after this much, which bounds the host memory that it takes. */
    private static final int UPLOAD_STEP = 8 << 20;

    private final Quantizer quantizer;
    private final int count;
    private final int rows;
    private final int vectorsPerBuffer;
    private final List<DeviceBuffer> buffers = new ArrayList<>();

    private DeviceVectors(VectorField field, int largestBuffer) throws IOException {
        quantizer = new Quantizer(field);
        count = field.size();
        rows = rows(field);
        vectorsPerBuffer = Math.max(1, largestBuffer / (TILE * rows * Integer.BYTES)) * TILE;
    }

    private static int rows(VectorField field) {
        return Quantizer.words(field.dimension()) + Quantizer.EXTRA_ROWS;
    }

    static long bytesFor(VectorField field) throws IOException {
        return (long) field.size() * rows(field) * Integer.BYTES;
    }

    /** Returns once the vectors are on the device, or else has freed all that it took. */
    static DeviceVectors upload(VectorField field, DeviceStream stream, int largestBuffer) throws IOException {
        DeviceVectors vectors = new DeviceVectors(field, largestBuffer);
        try {
            for (long first = 0; first < vectors.count; first += vectors.vectorsPerBuffer) {
                long size = Math.min(vectors.vectorsPerBuffer, vectors.count - first);
                vectors.buffers.add(stream.allocate(size * vectors.rows * Integer.BYTES));
            }
            vectors.fill(field.open(), stream);
            return vectors;
        } catch (IOException | RuntimeException | Error e) {
            vectors.close();
            throw e;
        }
    }

    private void fill(VectorField.Vectors source, DeviceStream stream) throws IOException {
        int[] tile = new int[Math.min(TILE, count) * rows];
        double[] scratch = new double[source.get(0).length];
        long queued = 0;
        for (int start = 0, width; start < count; start += width) {
            width = Math.min(TILE, count - start);
            for (int column = 0; column < width; column++) {
                quantizer.encode(source.get(start + column), scratch, tile, column, width);
            }
            long offset = (long) (start % vectorsPerBuffer) * rows * Integer.BYTES;
            long bytes = (long) width * rows * Integer.BYTES;
            stream.copy(
                    IntBuffer.wrap(tile, 0, width * rows),
                    buffers.get(start / vectorsPerBuffer).slice(offset, bytes));
            queued += bytes;
            if (queued >= UPLOAD_STEP || start + width == count) {
                stream.synchronize();
                queued = 0;
            }
        }
    }

    long bytes() {
        return (long) count * rows * Integer.BYTES;
    }

    /**
     * Takes a scan to its end with the device's help. After an exception of Accelport's, the scan can go on alone.
     *
     * @return false, having done nothing, for a query whose similarities cannot be bounded
     */
    boolean search(BoundsKernel kernel, float[] target, Scan scan) throws IOException {
        Quantizer.Query query = quantizer.encode(target);
        if (query == null) {
            return false;
        }
        DoubleUnaryOperator leastBound = score -> quantizer.leastRawValue(score) - query.constant();
        try (HostBuffer bounds = buffers.get(0).device().allocateHost((long) count * Float.BYTES)) {
            computeBounds(kernel, query, bounds);
            float[] step = new float[Math.min(Scan.STEP, count)];
            while (scan.hasMore()) {
                int size = Math.min(step.length, count - scan.position());
                bounds.slice((long) scan.position() * Float.BYTES, (long) size * Float.BYTES)
                        .read(FloatBuffer.wrap(step));
                scan.step(step, size, leastBound);
            }
        }
        return true;
    }

    private void computeBounds(BoundsKernel kernel, Quantizer.Query query, HostBuffer target) {
        try (DeviceStream stream = buffers.get(0).device().newStream();
                DeviceBuffer factors = stream.allocate((long) query.factors().length * Integer.BYTES);
                DeviceBuffer bounds = stream.allocate(target.size())) {
            stream.copy(query.factors(), factors);
            for (int index = 0; index < buffers.size(); index++) {
                long first = (long) index * vectorsPerBuffer;
                int size = (int) Math.min(vectorsPerBuffer, count - first);
                kernel.queue(
                        stream,
                        buffers.get(index),
                        size,
                        query,
                        factors,
                        bounds.slice(first * Float.BYTES, (long) size * Float.BYTES));
            }
            stream.copy(bounds, target);
            stream.synchronize();
        }
    }

    @Override
    public void close() {
        buffers.forEach(DeviceBuffer::close);
    }
}
