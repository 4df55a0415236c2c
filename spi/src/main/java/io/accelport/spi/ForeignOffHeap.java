package io.accelport.spi;

import static java.lang.invoke.MethodHandles.filterReturnValue;
import static java.lang.invoke.MethodType.methodType;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Array;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.util.Optional;

/** Raw memory from Java 22 on, through the foreign-function API, which code compiled for 17 reaches by reflection. */
final class ForeignOffHeap implements OffHeap {
    private static final MethodHandle ADDRESS_OF;
    private static final MethodHandle VIEW;
    private static final MethodHandle MALLOC;
    private static final MethodHandle FREE;

    static {
        try {
            Class<?> segment = foreign("MemorySegment");
            MethodHandles.Lookup lookup = MethodHandles.lookup();
            ADDRESS_OF = filterReturnValue(
                    lookup.findStatic(segment, "ofBuffer", methodType(segment, Buffer.class)),
                    lookup.findVirtual(segment, "address", methodType(long.class)));
            VIEW = filterReturnValue(
                    MethodHandles.filterArguments(
                            lookup.findVirtual(segment, "reinterpret", methodType(segment, long.class)),
                            0,
                            lookup.findStatic(segment, "ofAddress", methodType(segment, long.class))),
                    lookup.findVirtual(segment, "asByteBuffer", methodType(ByteBuffer.class)));
            MALLOC = libc("malloc", true);
            FREE = libc("free", false);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("Host memory needs native access: add --enable-native-access.", e);
        }
    }

    /** Links a C function that takes one word and returns one, or nothing. */
    private static MethodHandle libc(String name, boolean returnsWord) throws ReflectiveOperationException {
        Class<?> linkerType = foreign("Linker");
        Class<?> descriptorType = foreign("FunctionDescriptor");
        Class<?> layoutType = foreign("MemoryLayout");
        Class<?> optionType = foreign("Linker$Option");
        Object word = foreign("ValueLayout").getField("JAVA_LONG").get(null);
        Object parameters = Array.newInstance(layoutType, 1);
        Array.set(parameters, 0, word);
        Object descriptor = returnsWord
                ? descriptorType
                        .getMethod("of", layoutType, layoutType.arrayType())
                        .invoke(null, word, parameters)
                : descriptorType.getMethod("ofVoid", layoutType.arrayType()).invoke(null, parameters);
        Object linker = linkerType.getMethod("nativeLinker").invoke(null);
        Object symbols = linkerType.getMethod("defaultLookup").invoke(linker);
        Optional<?> symbol = (Optional<?>)
                foreign("SymbolLookup").getMethod("find", String.class).invoke(symbols, name);
        return (MethodHandle) linkerType
                .getMethod("downcallHandle", foreign("MemorySegment"), descriptorType, optionType.arrayType())
                .invoke(linker, symbol.orElseThrow(), descriptor, Array.newInstance(optionType, 0));
    }

    private static Class<?> foreign(String name) throws ClassNotFoundException {
        return Class.forName("java.lang.foreign." + name);
    }

    @Override
    public long addressOf(ByteBuffer buffer) {
        try {
            return (long) ADDRESS_OF.invokeExact((Buffer) buffer);
        } catch (Throwable e) {
            throw OffHeap.unchecked(e);
        }
    }

    @Override
    public ByteBuffer view(long address, int length) {
        try {
            return (ByteBuffer) VIEW.invokeExact(address, (long) length);
        } catch (Throwable e) {
            throw OffHeap.unchecked(e);
        }
    }

    @Override
    public long allocate(long bytes) {
        try {
            return (long) MALLOC.invokeExact(bytes);
        } catch (Throwable e) {
            throw OffHeap.unchecked(e);
        }
    }

    @Override
    public void free(long address) {
        try {
            FREE.invokeExact(address);
        } catch (Throwable e) {
            throw OffHeap.unchecked(e);
        }
    }
}
