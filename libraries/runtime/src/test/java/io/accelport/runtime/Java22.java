package io.accelport.runtime;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.lang.reflect.InvocationTargetException;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;

/** Arenas, segments and virtual threads, for tests that are compiled for Java 17. */
final class Java22 {
    private Java22() {}

    static void assume() {
        assumeTrue(Runtime.version().feature() >= 22, "It needs Java 22 or later. Run it on JDK 25.");
    }

    /** The factory is {@code ofConfined}, {@code ofShared} or {@code ofAuto}. */
    static AutoCloseable arena(String factory) {
        return (AutoCloseable) call("java.lang.foreign.Arena", factory, null, new Class<?>[0]);
    }

    static Object allocate(AutoCloseable arena, long bytes) {
        return call("java.lang.foreign.Arena", "allocate", arena, new Class<?>[] {long.class}, bytes);
    }

    static Object ofArray(Object array) {
        return call("java.lang.foreign.MemorySegment", "ofArray", null, new Class<?>[] {array.getClass()}, array);
    }

    static Object ofBuffer(Buffer buffer) {
        return call("java.lang.foreign.MemorySegment", "ofBuffer", null, new Class<?>[] {Buffer.class}, buffer);
    }

    static Object slice(Object segment, long offset) {
        return call("java.lang.foreign.MemorySegment", "asSlice", segment, new Class<?>[] {long.class}, offset);
    }

    static ByteBuffer asByteBuffer(Object segment) {
        return (ByteBuffer) call("java.lang.foreign.MemorySegment", "asByteBuffer", segment, new Class<?>[0]);
    }

    static CompletableFuture<Void> onVirtualThread(Runnable body) {
        return CompletableFuture.runAsync(
                body,
                task -> call("java.lang.Thread", "startVirtualThread", null, new Class<?>[] {Runnable.class}, task));
    }

    private static Object call(String type, String method, Object target, Class<?>[] parameters, Object... arguments) {
        try {
            return Class.forName(type).getMethod(method, parameters).invoke(target, arguments);
        } catch (InvocationTargetException e) {
            throw new IllegalStateException(e.getCause());
        } catch (ReflectiveOperationException e) {
            throw new LinkageError(method, e);
        }
    }
}
