package io.accelport.runtime;

import static java.lang.invoke.MethodType.methodType;

import io.accelport.spi.BadArgumentException;
import io.accelport.spi.HostRegion;
import io.accelport.spi.UnsupportedFeatureException;
import io.accelport.spi.internal.OffHeap;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.nio.Buffer;
import java.nio.ByteBuffer;

/** A {@code MemorySegment} of any size, on or off the heap, which code compiled for Java 17 reaches by reflection. */
final class HostSegment {
    private static final int FIRST_JAVA = 22;

    private final Object segment;
    private final long bytes;
    private final boolean readOnly;
    private final HostElements start;

    private static final class Api {
        static final Class<?> TYPE;
        static final MethodHandle BYTE_SIZE;
        static final MethodHandle IS_READ_ONLY;
        static final MethodHandle IS_NATIVE;
        static final MethodHandle AS_SLICE;
        static final MethodHandle AS_BUFFER;
        static final MethodHandle OF_BUFFER;
        static final MethodHandle COPY;

        static {
            try {
                MethodHandles.Lookup lookup = MethodHandles.publicLookup();
                TYPE = Class.forName("java.lang.foreign.MemorySegment");
                BYTE_SIZE = lookup.findVirtual(TYPE, "byteSize", methodType(long.class));
                IS_READ_ONLY = lookup.findVirtual(TYPE, "isReadOnly", methodType(boolean.class));
                IS_NATIVE = lookup.findVirtual(TYPE, "isNative", methodType(boolean.class));
                AS_SLICE = lookup.findVirtual(TYPE, "asSlice", methodType(TYPE, long.class, long.class));
                AS_BUFFER = lookup.findVirtual(TYPE, "asByteBuffer", methodType(ByteBuffer.class));
                OF_BUFFER = lookup.findStatic(TYPE, "ofBuffer", methodType(TYPE, Buffer.class));
                COPY = lookup.findStatic(
                        TYPE, "copy", methodType(void.class, TYPE, long.class, TYPE, long.class, long.class));
            } catch (ReflectiveOperationException e) {
                throw new LinkageError("This Java has no MemorySegment.", e);
            }
        }

        private Api() {}
    }

    HostSegment(Object segment) {
        if (Runtime.version().feature() < FIRST_JAVA) {
            throw new UnsupportedFeatureException("Copying a MemorySegment needs Java " + FIRST_JAVA
                    + " or later, and this is Java " + Runtime.version().feature() + ".");
        }
        if (!Api.TYPE.isInstance(segment)) {
            throw new BadArgumentException("A MemorySegment was expected, but got a "
                    + segment.getClass().getTypeName() + ".");
        }
        this.segment = segment;
        try {
            bytes = (long) Api.BYTE_SIZE.invoke(segment);
            readOnly = (boolean) Api.IS_READ_ONLY.invoke(segment);
            start = new HostElements(
                    (boolean) Api.IS_NATIVE.invoke(segment)
                            ? (ByteBuffer) Api.AS_BUFFER.invoke(Api.AS_SLICE.invoke(segment, 0L, 0L))
                            : ByteBuffer.allocate(0));
        } catch (Throwable e) {
            throw OffHeap.unchecked(e);
        }
    }

    long bytes() {
        return bytes;
    }

    /** Returns an empty view at the segment's start, which knows the segment's address and host buffer. */
    HostElements start() {
        return start;
    }

    void checkCanTake(long wanted) {
        if (readOnly) {
            throw new BadArgumentException("The target of a copy is a read-only segment.");
        }
        Bounds.checkFits(wanted, bytes);
    }

    /** Fills a chunk with the bytes from an offset on. */
    void copyTo(HostRegion chunk, long offset) {
        copy(chunk, offset, true);
    }

    /** Copies all of a chunk to the bytes from an offset on. */
    void copyFrom(HostRegion chunk, long offset) {
        copy(chunk, offset, false);
    }

    private void copy(HostRegion chunk, long offset, boolean toChunk) {
        boolean interrupted = Thread.currentThread().isInterrupted();
        try {
            Object window = Api.OF_BUFFER.invoke(chunk.window(0, (int) chunk.size()));
            if (toChunk) {
                Api.COPY.invoke(segment, offset, window, 0L, chunk.size());
            } else {
                Api.COPY.invoke(window, 0L, segment, offset, chunk.size());
            }
        } catch (RuntimeException | InternalError e) {
            throw HostElements.unusable(e, interrupted);
        } catch (Throwable e) {
            throw OffHeap.unchecked(e);
        }
    }
}
