package io.accelport.spi.internal;

import static java.lang.invoke.MethodHandles.filterReturnValue;
import static java.lang.invoke.MethodType.methodType;

import java.io.IOException;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.lang.reflect.Array;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.util.Collections;
import java.util.Map;
import java.util.Optional;
import java.util.WeakHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Raw memory from Java 22 on, through the foreign-function API, which code compiled for 17 reaches by reflection. */
final class ForeignOffHeap implements OffHeap {
    private static final MethodHandle ADDRESS_OF;
    private static final MethodHandle VIEW;
    private static final MethodHandle MALLOC;
    private static final MethodHandle FREE;
    private static final MethodHandle SCOPE_OF;
    private static final MethodHandle IS_MAPPED;
    private static final MethodHandle VIEW_IN_NEW_SCOPE;

    /** By the scope of each view that has an owner. It is the scope's clean-up action that keeps the owner reachable. */
    private final Map<Object, Reference<Object>> owners = Collections.synchronizedMap(new WeakHashMap<>());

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
            MethodHandle ofBuffer = lookup.findStatic(segment, "ofBuffer", methodType(segment, Buffer.class));
            SCOPE_OF = filterReturnValue(
                            ofBuffer, lookup.findVirtual(segment, "scope", methodType(foreign("MemorySegment$Scope"))))
                    .asType(methodType(Object.class, Buffer.class));
            IS_MAPPED = filterReturnValue(ofBuffer, lookup.findVirtual(segment, "isMapped", methodType(boolean.class)));
            VIEW_IN_NEW_SCOPE = viewInNewScope(lookup, segment);
            MALLOC = libc("malloc", true);
            FREE = libc("free", false);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("Host memory needs native access: add --enable-native-access.", e);
        }
    }

    private static MethodHandle viewInNewScope(MethodHandles.Lookup lookup, Class<?> segment)
            throws ReflectiveOperationException {
        Class<?> arena = foreign("Arena");
        MethodHandle view =
                lookup.findVirtual(segment, "reinterpret", methodType(segment, long.class, arena, Consumer.class));
        view = MethodHandles.collectArguments(view, 2, lookup.findStatic(arena, "ofAuto", methodType(arena)));
        view = MethodHandles.filterArguments(
                view, 0, lookup.findStatic(segment, "ofAddress", methodType(segment, long.class)));
        return filterReturnValue(view, lookup.findVirtual(segment, "asByteBuffer", methodType(ByteBuffer.class)));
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
    public long addressOf(Buffer buffer) {
        try {
            return (long) ADDRESS_OF.invokeExact(buffer);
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
    @SuppressWarnings("ReachabilityFenceUsage") // The fence is not about this frame.
    public ByteBuffer view(long address, int length, Object owner) {
        try {
            Consumer<Object> keepOwner = unused -> Reference.reachabilityFence(owner);
            ByteBuffer view = (ByteBuffer) VIEW_IN_NEW_SCOPE.invokeExact(address, (long) length, keepOwner);
            owners.put(scopeOf(view), new WeakReference<>(owner));
            return view;
        } catch (Throwable e) {
            throw OffHeap.unchecked(e);
        }
    }

    @Override
    public @Nullable Object ownerOf(Buffer buffer) {
        Reference<Object> owner = buffer.isDirect() ? owners.get(scopeOf(buffer)) : null;
        return owner == null ? null : owner.get();
    }

    /** A buffer that comes from a segment shares that segment's scope, and any other is given a new scope each time. */
    @Override
    public boolean isCollected(ByteBuffer buffer) {
        Object scope = scopeOf(buffer);
        try {
            return scope != scopeOf(buffer) && !(boolean) IS_MAPPED.invokeExact((Buffer) buffer);
        } catch (Throwable e) {
            throw OffHeap.unchecked(e);
        }
    }

    private static Object scopeOf(Buffer buffer) {
        try {
            return (Object) SCOPE_OF.invokeExact(buffer);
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

    @Override
    public Mapping map(FileChannel file, int bytes) throws IOException {
        try {
            Class<?> arenaType = foreign("Arena");
            AutoCloseable arena =
                    (AutoCloseable) arenaType.getMethod("ofShared").invoke(null);
            Object segment = FileChannel.class
                    .getMethod("map", FileChannel.MapMode.class, long.class, long.class, arenaType)
                    .invoke(file, FileChannel.MapMode.READ_WRITE, 0L, (long) bytes, arena);
            return new Mapping(
                    (ByteBuffer)
                            foreign("MemorySegment").getMethod("asByteBuffer").invoke(segment),
                    () -> {
                        try {
                            arena.close();
                        } catch (Exception e) {
                            throw OffHeap.unchecked(e);
                        }
                    });
        } catch (ReflectiveOperationException e) {
            if (e.getCause() instanceof IOException refused) {
                throw refused;
            }
            throw OffHeap.unchecked(e);
        }
    }
}
