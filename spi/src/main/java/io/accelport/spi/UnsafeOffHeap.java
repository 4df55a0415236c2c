package io.accelport.spi;

import static java.lang.invoke.MethodType.methodType;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.nio.Buffer;
import java.nio.ByteBuffer;

/** Raw memory before Java 22. It reaches {@code Unsafe} by reflection, which needs no OSGi import. */
final class UnsafeOffHeap implements OffHeap {
    private static final ByteBuffer TEMPLATE = ByteBuffer.allocateDirect(0);
    private static final MethodHandle GET_LONG;
    private static final MethodHandle PUT_LONG;
    private static final MethodHandle PUT_INT;
    private static final MethodHandle ALLOCATE;
    private static final MethodHandle FREE;
    private static final long ADDRESS_FIELD;
    private static final long CAPACITY_FIELD;

    static {
        try {
            Class<?> type = Class.forName("sun.misc.Unsafe", true, ClassLoader.getPlatformClassLoader());
            Field instance = type.getDeclaredField("theUnsafe");
            instance.setAccessible(true);
            Object unsafe = instance.get(null);
            MethodHandles.Lookup lookup = MethodHandles.lookup();
            GET_LONG = lookup.bind(unsafe, "getLong", methodType(long.class, Object.class, long.class));
            PUT_LONG = lookup.bind(unsafe, "putLong", methodType(void.class, Object.class, long.class, long.class));
            PUT_INT = lookup.bind(unsafe, "putInt", methodType(void.class, Object.class, long.class, int.class));
            ALLOCATE = lookup.bind(unsafe, "allocateMemory", methodType(long.class, long.class));
            FREE = lookup.bind(unsafe, "freeMemory", methodType(void.class, long.class));
            Method offset = type.getMethod("objectFieldOffset", Field.class);
            ADDRESS_FIELD = (Long) offset.invoke(unsafe, Buffer.class.getDeclaredField("address"));
            CAPACITY_FIELD = (Long) offset.invoke(unsafe, Buffer.class.getDeclaredField("capacity"));
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("Before Java 22, host memory needs the module jdk.unsupported.", e);
        }
    }

    @Override
    public long addressOf(ByteBuffer buffer) {
        try {
            return (long) GET_LONG.invokeExact((Object) buffer, ADDRESS_FIELD);
        } catch (Throwable e) {
            throw OffHeap.unchecked(e);
        }
    }

    @Override
    public ByteBuffer view(long address, int length) {
        ByteBuffer view = TEMPLATE.duplicate();
        try {
            PUT_LONG.invokeExact((Object) view, ADDRESS_FIELD, address);
            PUT_INT.invokeExact((Object) view, CAPACITY_FIELD, length);
        } catch (Throwable e) {
            throw OffHeap.unchecked(e);
        }
        return view.clear();
    }

    @Override
    public long allocate(long bytes) {
        try {
            return (long) ALLOCATE.invokeExact(bytes);
        } catch (OutOfMemoryError e) {
            return 0;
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
