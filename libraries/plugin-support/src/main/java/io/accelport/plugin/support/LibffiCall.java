package io.accelport.plugin.support;

import static java.lang.invoke.MethodType.methodType;

import com.sun.jna.Native;
import io.accelport.spi.HostMemory;
import io.accelport.spi.HostRegion;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * Calls a function through the libffi inside JNA, slowly. It can pass blocks by value, for which JNA itself needs a {@code Structure}
 * subclass for each size, and never lets go of that class or its loader.
 */
final class LibffiCall {
    // struct ffi_type { size_t size; unsigned short alignment; unsigned short type; ffi_type **elements; }
    private static final int TYPE_BYTES = 24;
    private static final int VOID = 0;
    private static final int FLOAT = 2;
    private static final int DOUBLE = 3;
    private static final int SINT8 = 6;
    private static final int SINT16 = 8;
    private static final int SINT32 = 10;
    private static final int SINT64 = 12;
    private static final int STRUCT = 13;
    private static final int DEFAULT_ABI = 0;

    private final NativeFunction function;
    private final List<Long> descriptions = new ArrayList<>();
    private final long callInterface;

    LibffiCall(NativeFunction function) {
        this.function = function;
        MethodType type = function.nativeType();
        HostRegion parameters = allocate(Math.max(1, type.parameterCount()) * Long.BYTES);
        for (int i = 0; i < type.parameterCount(); i++) {
            int size = function.blockSizes().get(i);
            whole(parameters).putLong(i * Long.BYTES, size > 0 ? block(size) : scalar(type.parameterType(i)));
        }
        callInterface = Native.ffi_prep_cif(
                DEFAULT_ABI, type.parameterCount(), scalar(type.returnType()), parameters.address());
    }

    private long scalar(Class<?> primitive) {
        return switch (primitive.getName()) {
            case "byte" -> describe(1, 1, SINT8, 0);
            case "short" -> describe(2, 2, SINT16, 0);
            case "int" -> describe(4, 4, SINT32, 0);
            case "long" -> describe(8, 8, SINT64, 0);
            case "float" -> describe(4, 4, FLOAT, 0);
            case "double" -> describe(8, 8, DOUBLE, 0);
            default -> describe(1, 1, VOID, 0);
        };
    }

    private long block(int size) {
        long element = scalar(byte.class);
        HostRegion elements = allocate((size + 1) * Long.BYTES);
        ByteBuffer list = whole(elements);
        for (int i = 0; i < size; i++) {
            list.putLong(element);
        }
        list.putLong(0);
        return describe(size, 1, STRUCT, elements.address());
    }

    private long describe(int size, int alignment, int kind, long elements) {
        HostRegion type = allocate(TYPE_BYTES);
        whole(type)
                .putLong(0, size)
                .putShort(8, (short) alignment)
                .putShort(10, (short) kind)
                .putLong(16, elements);
        return type.address();
    }

    private HostRegion allocate(int bytes) {
        long address = HostMemory.allocate(bytes, Long.BYTES);
        descriptions.add(address);
        return HostRegion.at(address, bytes);
    }

    private static ByteBuffer whole(HostRegion region) {
        return region.window(0, (int) region.size());
    }

    MethodHandle handle() throws ReflectiveOperationException {
        MethodType type = function.nativeType();
        return MethodHandles.lookup()
                .bind(this, "call", methodType(Object.class, Object[].class))
                .asCollector(Object[].class, type.parameterCount())
                .asType(type);
    }

    Object call(Object[] arguments) {
        try (Scratch scratch = Scratch.open()) {
            long values = scratch.allocate(arguments.length * Long.BYTES);
            for (int i = 0; i < arguments.length; i++) {
                long value = function.blockSizes().get(i) > 0 ? (Long) arguments[i] : store(scratch, arguments[i]);
                scratch.putLong(values + (long) i * Long.BYTES, value);
            }
            long result = scratch.word();
            Native.ffi_call(callInterface, function.address(), result, values);
            // libffi widens an integer result to a whole word.
            long word = scratch.getLong(result);
            return switch (function.nativeType().returnType().getName()) {
                case "byte" -> Byte.valueOf((byte) word);
                case "short" -> Short.valueOf((short) word);
                case "int" -> Integer.valueOf((int) word);
                case "float" -> Float.valueOf(scratch.getFloat(result));
                case "double" -> Double.valueOf(Double.longBitsToDouble(word));
                default -> Long.valueOf(word);
            };
        }
    }

    private static long store(Scratch scratch, Object argument) {
        long address = scratch.word();
        if (argument instanceof Byte value) {
            scratch.putByte(address, value);
        } else if (argument instanceof Short value) {
            scratch.putShort(address, value);
        } else if (argument instanceof Integer value) {
            scratch.putInt(address, value);
        } else if (argument instanceof Float value) {
            scratch.putInt(address, Float.floatToRawIntBits(value));
        } else if (argument instanceof Double value) {
            scratch.putLong(address, Double.doubleToRawLongBits(value));
        } else {
            scratch.putLong(address, (Long) argument);
        }
        return address;
    }

    void free() {
        Native.free(callInterface);
        for (long address : descriptions) {
            HostMemory.free(address);
        }
    }
}
