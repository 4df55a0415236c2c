package io.accelport.runtime;

import io.accelport.runtime.internal.driver.BackendResources;
import io.accelport.spi.BadArgumentException;
import io.accelport.spi.HostRegion;
import io.accelport.spi.internal.OffHeap;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;
import org.jspecify.annotations.Nullable;

/** The remaining elements of a buffer of any primitive type, seen as bytes in native order. */
final class HostElements {
    /** A multiple of every element's size. */
    private static final int LARGEST_WINDOW = 1 << 30;

    private final Buffer elements;
    private final int elementBytes;

    /** The host buffer that the elements are a view of, if any. */
    private final @Nullable HostBuffer owner;

    HostElements(Buffer buffer) {
        elements = buffer.slice();
        owner = OffHeap.ACCESS.ownerOf(buffer) instanceof HostBuffer host ? host : null;
        if (buffer instanceof ByteBuffer) {
            elementBytes = Byte.BYTES;
        } else if (buffer instanceof ShortBuffer || buffer instanceof CharBuffer) {
            elementBytes = Short.BYTES;
        } else {
            elementBytes = buffer instanceof IntBuffer || buffer instanceof FloatBuffer ? Integer.BYTES : Long.BYTES;
        }
    }

    long bytes() {
        return (long) elements.capacity() * elementBytes;
    }

    /** Returns the host buffer that the elements are a view of, or null. */
    @Nullable
    HostBuffer owner() {
        return owner;
    }

    /** Returns where the elements lie, or null if they are on the heap. The region is for comparing only. */
    @Nullable
    HostRegion placeOf(long bytes) {
        return elements.isDirect() ? HostRegion.at(OffHeap.ACCESS.addressOf(elements), bytes) : null;
    }

    void checkCanTake(long bytes) {
        if (elements.isReadOnly()) {
            throw new BadArgumentException("The target of a copy is a read-only buffer.");
        }
        Bounds.checkFits(bytes, bytes());
        if (bytes % elementBytes != 0) {
            throw new BadArgumentException("The source has " + bytes + " bytes, which is not a whole number of "
                    + elementBytes + "-byte elements.");
        }
    }

    /** Returns the first bytes as a range of a host buffer, or null if the elements are not a byte view of one. */
    @Nullable
    HostSlice asHostSlice(long bytes) {
        return owner != null && elements instanceof ByteBuffer view ? owner.sliceOf(view, bytes) : null;
    }

    /** Runs code that touches the elements and a backend's host memory, while Accelport can free neither. */
    void access(BackendResources backendResources, Runnable access) {
        if (owner == null) {
            backendResources.whileOpen(access);
        } else {
            owner.access(backendResources, access);
        }
    }

    /** Explains what the JDK throws for an arena that is closed or confined, or for a mapped file that has shrunk. */
    static BadArgumentException unusable(Throwable refusal, boolean wasInterrupted) {
        if (refusal instanceof IllegalStateException && !wasInterrupted) {
            // The JVM interrupts a thread whose arena closes under it, which would also fail that thread's next wait.
            Thread.interrupted();
        }
        return new BadArgumentException(
                "The host memory of a copy cannot be used: it has been freed, belongs to another thread, or maps a file "
                        + "that has shrunk (" + refusal + ").",
                refusal);
    }

    /** Fills the region with the bytes from an offset on. */
    void copyTo(long offset, HostRegion target) {
        transfer(offset, target, true);
    }

    /** Copies all of the region to the bytes from an offset on. */
    void copyFrom(HostRegion source, long offset) {
        transfer(offset, source, false);
    }

    private void transfer(long offset, HostRegion region, boolean toRegion) {
        for (long done = 0; done < region.size(); done += LARGEST_WINDOW) {
            int length = (int) Math.min(LARGEST_WINDOW, region.size() - done);
            Buffer ours = elements.slice((int) ((offset + done) / elementBytes), length / elementBytes);
            Buffer theirs = viewLikeOurs(region.window(done, length));
            boolean interrupted = Thread.currentThread().isInterrupted();
            try {
                put(toRegion ? theirs : ours, toRegion ? ours : theirs);
            } catch (RuntimeException | InternalError e) {
                throw unusable(e, interrupted);
            }
        }
    }

    private Buffer viewLikeOurs(ByteBuffer bytes) {
        if (elements instanceof ShortBuffer) {
            return bytes.asShortBuffer();
        } else if (elements instanceof CharBuffer) {
            return bytes.asCharBuffer();
        } else if (elements instanceof IntBuffer) {
            return bytes.asIntBuffer();
        } else if (elements instanceof FloatBuffer) {
            return bytes.asFloatBuffer();
        } else if (elements instanceof LongBuffer) {
            return bytes.asLongBuffer();
        }
        return elements instanceof DoubleBuffer ? bytes.asDoubleBuffer() : bytes;
    }

    private static void put(Buffer target, Buffer source) {
        if (target instanceof ByteBuffer bytes) {
            bytes.put((ByteBuffer) source);
        } else if (target instanceof ShortBuffer shorts) {
            shorts.put((ShortBuffer) source);
        } else if (target instanceof CharBuffer chars) {
            chars.put((CharBuffer) source);
        } else if (target instanceof IntBuffer ints) {
            ints.put((IntBuffer) source);
        } else if (target instanceof FloatBuffer floats) {
            floats.put((FloatBuffer) source);
        } else if (target instanceof LongBuffer longs) {
            longs.put((LongBuffer) source);
        } else {
            ((DoubleBuffer) target).put((DoubleBuffer) source);
        }
    }
}
