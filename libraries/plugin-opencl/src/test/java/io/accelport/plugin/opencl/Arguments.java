package io.accelport.plugin.opencl;

import io.accelport.spi.kernel.KernelArguments;
import java.util.List;

/** A launch's arguments, from boxed numbers and {@link Address}es. */
record Arguments(List<Object> values) implements KernelArguments {
    record Address(long value) {}

    static Arguments of(Object... values) {
        return new Arguments(List.of(values));
    }

    @Override
    public int count() {
        return values.size();
    }

    @Override
    public Kind kind(int index) {
        return switch (values.get(index).getClass().getSimpleName()) {
            case "Byte" -> Kind.INT8;
            case "Short" -> Kind.INT16;
            case "Integer" -> Kind.INT32;
            case "Long" -> Kind.INT64;
            case "Float" -> Kind.FLOAT32;
            case "Double" -> Kind.FLOAT64;
            default -> Kind.ADDRESS;
        };
    }

    @Override
    public long bits(int index) {
        Object value = values.get(index);
        return switch (kind(index)) {
            case ADDRESS -> ((Address) value).value();
            case FLOAT32 -> Float.floatToRawIntBits((Float) value);
            case FLOAT64 -> Double.doubleToRawLongBits((Double) value);
            default -> ((Number) value).longValue();
        };
    }

    @Override
    public long extent(int index) {
        throw new AssertionError("OpenCL has no use for a buffer's length.");
    }
}
