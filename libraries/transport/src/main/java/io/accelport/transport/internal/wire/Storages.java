package io.accelport.transport.internal.wire;

import io.accelport.runtime.DeviceBuffer;
import io.accelport.runtime.DeviceSlice;
import io.accelport.transport.Message;
import io.accelport.transport.SparseTensor;
import io.accelport.transport.Tensor;
import io.accelport.transport.internal.layout.Layout;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Decides which bytes of a message travel. Tensors that overlap share one storage. As in PyTorch's RPC, a storage that is
 * mostly gaps is not worth sending: its tensors then travel apart, each packed if it is mostly gaps itself.
 */
final class Storages {
    private static final long SMALLEST_WORTH_PACKING = 8 << 10;

    private final List<Tensor> tensors;
    private final List<Storage> storages = new ArrayList<>();
    private final List<Views.View> views = new ArrayList<>();

    /** With a packing, only a part of the range travels. */
    record Storage(DeviceSlice range, @Nullable Packing packing) {
        long bytes() {
            return packing == null ? range.size() : packing.packed().bytes();
        }
    }

    Storages(Message message) {
        tensors = new ArrayList<>(message.tensors());
        message.sparseTensors().forEach(sparse -> tensors.addAll(sparse.parts()));
        Map<Integer, DeviceSlice> shared = sharedRanges();
        IdentityHashMap<DeviceSlice, Integer> numbers = new IdentityHashMap<>();
        for (int i = 0; i < tensors.size(); i++) {
            Tensor tensor = tensors.get(i);
            DeviceSlice common = shared.get(i);
            if (common == null) {
                addAlone(tensor);
            } else {
                int number = numbers.computeIfAbsent(common, range -> add(range, null));
                views.add(new Views.View(number, tensor.data().offset() - common.offset(), layoutOf(tensor)));
            }
        }
    }

    static Layout layoutOf(Tensor tensor) {
        return Layout.strided(tensor.elementType(), tensor.shape(), tensor.strides());
    }

    private int add(DeviceSlice range, @Nullable Packing packing) {
        storages.add(new Storage(range, packing));
        return storages.size() - 1;
    }

    private void addAlone(Tensor tensor) {
        Layout layout = layoutOf(tensor);
        Packing packing = isMostlyGaps(layout.bytes(), usefulBytes(tensor)) ? new Packing(layout) : null;
        views.add(new Views.View(add(tensor.data(), packing), 0, packing == null ? layout : packing.packed()));
    }

    private static long usefulBytes(Tensor tensor) {
        return tensor.isContiguous()
                ? tensor.data().size()
                : new Packing(layoutOf(tensor)).packed().bytes();
    }

    private static boolean isMostlyGaps(long bytes, long useful) {
        return bytes >= SMALLEST_WORTH_PACKING && bytes / 2 >= useful;
    }

    /** By the position of each tensor that shares one. A misaligned tensor shares none, so that it arrives aligned. */
    private Map<Integer, DeviceSlice> sharedRanges() {
        IdentityHashMap<DeviceBuffer, List<Integer>> byBuffer = new IdentityHashMap<>();
        for (int i = 0; i < tensors.size(); i++) {
            DeviceSlice data = tensors.get(i).data();
            if (data.size() > 0 && data.offset() % tensors.get(i).elementType().bytes() == 0) {
                byBuffer.computeIfAbsent(data.buffer(), unused -> new ArrayList<>())
                        .add(i);
            }
        }
        Map<Integer, DeviceSlice> shared = new HashMap<>();
        for (List<Integer> ofBuffer : byBuffer.values()) {
            ofBuffer.sort(Comparator.comparingLong(this::startOf));
            for (int first = 0, next; first < ofBuffer.size(); first = next) {
                long end = endOf(ofBuffer.get(first));
                for (next = first + 1; next < ofBuffer.size() && startOf(ofBuffer.get(next)) < end; next++) {
                    end = Math.max(end, endOf(ofBuffer.get(next)));
                }
                if (next > first + 1) {
                    share(ofBuffer.subList(first, next), end, shared);
                }
            }
        }
        return shared;
    }

    private void share(List<Integer> overlapping, long end, Map<Integer, DeviceSlice> shared) {
        List<Tensor> group = overlapping.stream().map(tensors::get).toList();
        int alignment =
                group.stream().mapToInt(it -> it.elementType().bytes()).max().orElseThrow();
        long start = startOf(overlapping.get(0)) & -alignment;
        if (!isMostlyGaps(
                end - start, group.stream().mapToLong(Storages::usefulBytes).sum())) {
            DeviceSlice range = group.get(0).data().buffer().slice(start, end - start);
            overlapping.forEach(position -> shared.put(position, range));
        }
    }

    private long startOf(int position) {
        return tensors.get(position).data().offset();
    }

    private long endOf(int position) {
        return startOf(position) + tensors.get(position).data().size();
    }

    List<Storage> storages() {
        return storages;
    }

    /** Returns null if each storage is just the contiguous tensor at its position. */
    @Nullable
    Views views(Message message) {
        int next = message.tensors().size();
        if (next == storages.size()
                && next == tensors.size()
                && tensors.stream().allMatch(Tensor::isContiguous)) {
            return null;
        }
        List<Views.Sparse> sparse = new ArrayList<>();
        for (SparseTensor tensor : message.sparseTensors()) {
            List<Views.View> parts = views.subList(next, next + tensor.parts().size());
            sparse.add(new Views.Sparse(
                    tensor.format(), LongStream.of(tensor.shape()).boxed().toList(), parts));
            next += parts.size();
        }
        return new Views(views.subList(0, message.tensors().size()), sparse);
    }
}
