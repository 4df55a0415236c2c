package io.accelport.transport.internal.wire;

import io.accelport.runtime.DeviceBuffer;
import io.accelport.runtime.DeviceSlice;
import io.accelport.transport.SparseTensor;
import io.accelport.transport.Tensor;
import io.accelport.transport.internal.layout.Layout;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a message's tensors are, if they are more than the contiguous ranges that travel. Those ranges are then called
 * <i>storages</i>.
 */
record Views(List<View> tensors, List<Sparse> sparse) {
    /** The offset, in bytes, is that of the view's lowest element. */
    record View(int storage, long offset, Layout layout) {
        Tensor in(List<DeviceBuffer> storages) {
            DeviceBuffer buffer = storages.get(storage);
            DeviceSlice range = offset == 0 ? buffer : buffer.slice(offset, layout.bytes());
            return Tensor.strided(range, layout.type(), layout.shape(), layout.strides());
        }
    }

    record Sparse(SparseTensor.Format format, List<Long> shape, List<View> parts) {
        SparseTensor in(List<DeviceBuffer> storages) {
            List<Tensor> all = parts.stream().map(part -> part.in(storages)).toList();
            long[] extents = shape.stream().mapToLong(Long::longValue).toArray();
            return switch (format) {
                case COO -> SparseTensor.coo(all.get(0), all.get(1), extents);
                case CSR -> SparseTensor.csr(all.get(0), all.get(1), all.get(2), extents);
            };
        }
    }

    /** A format's code is its position here, counted from 1. */
    static final List<SparseTensor.Format> FORMATS = List.of(SparseTensor.Format.COO, SparseTensor.Format.CSR);

    List<View> all() {
        return Stream.concat(tensors.stream(), sparse.stream().flatMap(it -> it.parts.stream()))
                .toList();
    }

    /** Counts shared bytes for each tensor, which also bounds the work of checking indices. It does not overflow. */
    long tensorBytes() {
        return all().stream()
                .map(View::layout)
                .mapToLong(it -> Math.min(it.bytes(), Tensor.bytesOf(it.type(), it.shape())))
                .reduce(0, (one, other) -> one + other < 0 ? Long.MAX_VALUE : one + other);
    }

    /** Names what cannot be said without views; null if they only save bytes. */
    @Nullable
    String feature() {
        if (!sparse.isEmpty()) {
            return "sparse tensors";
        }
        return tensors.stream().allMatch(view -> view.layout.isContiguous()) ? null : "strided tensors";
    }
}
