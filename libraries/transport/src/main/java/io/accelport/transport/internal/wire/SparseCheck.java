package io.accelport.transport.internal.wire;

import io.accelport.runtime.DeviceStream;
import io.accelport.transport.Chunk;
import io.accelport.transport.SparseTensor;
import io.accelport.transport.Tensor;
import io.accelport.transport.TransportException;
import java.nio.ByteBuffer;
import java.util.function.LongConsumer;

/** Reads a sparse tensor's indices back from its device, so that no kernel is ever given one that points outside. */
final class SparseCheck {
    private final SparseTensor tensor;
    private final DeviceStream stream;
    private long previousOffset;

    private SparseCheck(SparseTensor tensor, DeviceStream stream) {
        this.tensor = tensor;
        this.stream = stream;
    }

    /** Blocks until the stream has the indices. */
    static void run(SparseTensor tensor, DeviceStream stream) {
        new SparseCheck(tensor, stream).run();
    }

    private void run() {
        long[] shape = tensor.shape();
        long count = tensor.values().shape()[0];
        if (tensor.format() == SparseTensor.Format.COO) {
            for (int dimension = 0; dimension < tensor.indices().shape()[0]; dimension++) {
                checkIndices(dimension * count, count, dimension, shape[dimension]);
            }
            return;
        }
        forEach(tensor.rowOffsets().orElseThrow(), 0, 1, offset -> {
            if (offset != 0) {
                throw invalid("its row offsets start at " + offset + ", and not at 0");
            }
        });
        forEach(tensor.rowOffsets().orElseThrow(), 1, shape[0], offset -> {
            if (offset < previousOffset) {
                throw invalid("its row offsets fall from " + previousOffset + " to " + offset);
            }
            previousOffset = offset;
        });
        if (previousOffset != count) {
            throw invalid("its row offsets end at " + previousOffset + ", but it has " + count + " values");
        }
        checkIndices(0, count, 1, shape[1]);
    }

    private void checkIndices(long first, long count, int dimension, long extent) {
        forEach(tensor.indices(), first, count, index -> {
            if (index < 0 || index >= extent) {
                throw invalid("it has the index " + index + " in dimension " + dimension);
            }
        });
    }

    private void forEach(Tensor numbers, long first, long count, LongConsumer check) {
        int width = numbers.elementType().bytes();
        long end = (first + count) * width;
        for (long at = first * width; at < end; at += Chunk.MOST_BYTES) {
            ByteBuffer piece = ByteBuffer.allocate((int) Math.min(Chunk.MOST_BYTES, end - at))
                    .order(Frames.ORDER);
            stream.copy(numbers.data().slice(at, piece.capacity()), piece);
            while (piece.hasRemaining()) {
                check.accept(width == Integer.BYTES ? piece.getInt() : piece.getLong());
            }
        }
    }

    private TransportException invalid(String why) {
        return Frames.corrupt("The sparse tensor " + tensor + " is invalid: " + why + ".");
    }
}
