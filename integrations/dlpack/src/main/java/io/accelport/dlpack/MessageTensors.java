package io.accelport.dlpack;

import io.accelport.runtime.DeviceBuffer;
import io.accelport.runtime.DeviceStream;
import io.accelport.spi.ElementType;
import io.accelport.spi.UnsupportedFeatureException;
import io.accelport.transport.Tensor;
import java.util.Arrays;
import java.util.function.Supplier;

/**
 * Converts between DLPack and the tensors of messages, with their strides and without a copy. It needs {@code
 * accelport-transport}, which this module does not bring along. DLPack has no sparse tensors, so convert each of their
 * {@linkplain io.accelport.transport.SparseTensor#parts parts}.
 *
 * @since 0.2
 */
public final class MessageTensors {
    private static final int SIGNED = 0;
    private static final int UNSIGNED = 1;
    private static final int FLOAT = 2;
    private static final int BFLOAT = 4;

    private MessageTensors() {}

    /** Describes an export of a tensor. The message that it came in may be closed as soon as the export is made. */
    public static TensorExport export(Tensor tensor) {
        return TensorExport.of(
                tensor.data(),
                TensorLayout.strided(dataTypeOf(tensor.elementType()), tensor.shape(), tensor.strides()));
    }

    /**
     * Takes a producer's tensor as {@link ManagedTensor#toBuffer} does. Closing the result's buffer, or a message that holds
     * the result, leads to the deleter. If this throws, the tensor is still the argument's.
     *
     * @throws UnsupportedFeatureException if no {@link ElementType} stands for its type
     */
    public static Tensor toTensor(ManagedTensor source, DeviceStream stream) {
        return convert(source, () -> source.toBuffer(stream));
    }

    /** As {@link #toTensor}, but also takes a read-only tensor. Sending a tensor only reads it. */
    public static Tensor toTensorForReading(ManagedTensor source, DeviceStream stream) {
        return convert(source, () -> source.toBufferForReading(stream));
    }

    private static Tensor convert(ManagedTensor source, Supplier<DeviceBuffer> memory) {
        TensorLayout layout = source.layout();
        ElementType type = Arrays.stream(ElementType.values())
                .filter(candidate -> dataTypeOf(candidate).equals(layout.type()))
                .findFirst()
                .orElseThrow(() -> new UnsupportedFeatureException("A message's tensor has no element type for "
                        + layout.type() + ". Have the producer view it as unsigned integers of that width."));
        // A view with the stride 0 may have more elements than can be counted.
        Tensor.bytesOf(type, layout.shape());
        return Tensor.strided(memory.get(), type, layout.shape(), layout.strides());
    }

    private static DataType dataTypeOf(ElementType type) {
        int code = switch (type) {
            case INT8, INT16, INT32, INT64 -> SIGNED;
            case UINT8, UINT16, UINT32, UINT64 -> UNSIGNED;
            case FLOAT16, FLOAT32, FLOAT64 -> FLOAT;
            case BFLOAT16 -> BFLOAT;
        };
        return DataType.of(code, type.bytes() * Byte.SIZE, 1);
    }
}
