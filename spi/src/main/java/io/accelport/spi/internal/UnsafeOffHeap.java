package io.accelport.spi.internal;

import static java.lang.invoke.MethodType.methodType;

import java.io.IOException;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Field;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import org.jspecify.annotations.Nullable;

/** Raw memory before Java 22. It reaches {@code Unsafe} by reflection, which needs no OSGi import. */
final class UnsafeOffHeap implements OffHeap {
    private static final ByteBuffer TEMPLATE = ByteBuffer.allocateDirect(0);
    private static final MethodHandle GET_LONG;
    private static final MethodHandle GET_OBJECT;
    private static final MethodHandle PUT_OBJECT;
    private static final MethodHandle FIELD_OFFSET;
    private static final MethodHandle PUT_LONG;
    private static final MethodHandle PUT_INT;
    private static final MethodHandle ALLOCATE;
    private static final MethodHandle FREE;
    private static final MethodHandle CLEAN;
    private static final long ADDRESS_FIELD;
    private static final long CAPACITY_FIELD;
    private static final long CLEANER_FIELD;
    private static final long FILE_FIELD;

    /** Where a direct buffer keeps the buffer that it was derived from, or -1 for a class without that field. */
    private static final ClassValue<Long> ATTACHMENT_FIELDS = new ClassValue<>() {
        @Override
        protected Long computeValue(Class<?> type) {
            try {
                return offsetOf(type, "att");
            } catch (NoSuchFieldException e) {
                return type == Buffer.class ? -1L : get(type.getSuperclass());
            }
        }
    };

    private record Owned(Object owner) {}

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
            CLEAN = lookup.bind(unsafe, "invokeCleaner", methodType(void.class, ByteBuffer.class));
            GET_OBJECT = lookup.bind(unsafe, "getObject", methodType(Object.class, Object.class, long.class));
            PUT_OBJECT =
                    lookup.bind(unsafe, "putObject", methodType(void.class, Object.class, long.class, Object.class));
            FIELD_OFFSET = lookup.bind(unsafe, "objectFieldOffset", methodType(long.class, Field.class));
            ADDRESS_FIELD = offsetOf(Buffer.class, "address");
            CAPACITY_FIELD = offsetOf(Buffer.class, "capacity");
            CLEANER_FIELD = offsetOf(TEMPLATE.getClass(), "cleaner");
            FILE_FIELD = offsetOf(MappedByteBuffer.class, "fd");
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("Before Java 22, host memory needs the module jdk.unsupported.", e);
        }
    }

    private static long offsetOf(Class<?> type, String name) throws NoSuchFieldException {
        Field field = type.getDeclaredField(name);
        try {
            return (long) FIELD_OFFSET.invokeExact(field);
        } catch (Throwable e) {
            throw OffHeap.unchecked(e);
        }
    }

    private static @Nullable Object read(Object holder, long field) {
        try {
            return (Object) GET_OBJECT.invokeExact(holder, field);
        } catch (Throwable e) {
            throw OffHeap.unchecked(e);
        }
    }

    private static @Nullable Object attachmentOf(Buffer buffer) {
        long field = ATTACHMENT_FIELDS.get(buffer.getClass());
        return field < 0 ? null : read(buffer, field);
    }

    @Override
    public long addressOf(Buffer buffer) {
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
    public ByteBuffer view(long address, int length, Object owner) {
        ByteBuffer view = view(address, length);
        long field = ATTACHMENT_FIELDS.get(view.getClass());
        try {
            PUT_OBJECT.invokeExact((Object) view, field, (Object) new Owned(owner));
        } catch (Throwable e) {
            throw OffHeap.unchecked(e);
        }
        return view;
    }

    @Override
    public @Nullable Object ownerOf(Buffer buffer) {
        return buffer.isDirect() && attachmentOf(buffer) instanceof Owned owned ? owned.owner() : null;
    }

    @Override
    public boolean isCollected(ByteBuffer buffer) {
        Object attachment = attachmentOf(buffer);
        Object root = attachment == null ? buffer : attachment;
        return root != TEMPLATE
                && TEMPLATE.getClass().isInstance(root)
                && read(root, CLEANER_FIELD) != null
                && read(root, FILE_FIELD) == null;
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

    @Override
    public Mapping map(FileChannel file, int bytes) throws IOException {
        ByteBuffer mapped = file.map(FileChannel.MapMode.READ_WRITE, 0, bytes);
        return new Mapping(mapped, () -> {
            try {
                CLEAN.invokeExact(mapped);
            } catch (Throwable e) {
                throw OffHeap.unchecked(e);
            }
        });
    }
}
