package io.accelport.transport.internal.wire;

import io.accelport.transport.Chunk;
import io.accelport.transport.internal.layout.Layout;
import java.nio.ByteBuffer;
import java.util.Comparator;
import java.util.stream.IntStream;

/**
 * A view without its gaps. The view is cut into equal <i>runs</i> of neighbouring bytes, which are put one after another in
 * the order of their addresses. So the packed view keeps the order and the direction of its dimensions, and a dimension
 * with the stride 0 still takes no room. Dimensions whose elements interleave stay together inside a run.
 */
final class Packing {
    /** A gap this wide costs more to download than a download of its own for each run. */
    private static final long WIDE_GAP = 64 << 10;

    private final Layout packed;
    private final long runBytes;

    /** The dimensions that count runs, innermost first, and their steps in bytes. */
    private final long[] counts;

    private final long[] steps;

    Packing(Layout view) {
        long[] shape = view.shape();
        long[] strides = view.strides();
        int[] order = IntStream.range(0, shape.length)
                .filter(i -> view.bytes() > 0 && shape[i] > 1 && strides[i] != 0)
                .boxed()
                .sorted(Comparator.comparingLong(i -> Math.abs(strides[i])))
                .mapToInt(Integer::intValue)
                .toArray();
        int inRun = 0;
        long run = 1;
        long span = 1;
        for (int i = 0; i < order.length; i++) {
            long step = Math.abs(strides[order[i]]);
            boolean joins = step < span || (step == span && inRun == i);
            span += (shape[order[i]] - 1) * step;
            if (joins) {
                inRun = i + 1;
                run = span;
            }
        }
        runBytes = run * view.type().bytes();
        counts = new long[order.length - inRun];
        steps = new long[counts.length];
        for (int i = 0; i < counts.length; i++) {
            int dimension = order[inRun + i];
            counts[i] = shape[dimension];
            steps[i] = Math.abs(strides[dimension]) * view.type().bytes();
            strides[dimension] = Long.signum(strides[dimension]) * run;
            run *= counts[i];
        }
        packed = Layout.strided(view.type(), shape, strides);
    }

    Layout packed() {
        return packed;
    }

    /** Returns where in the view's range a byte of the packed form lies. */
    long sourceOf(long position) {
        long source = position % runBytes;
        long run = position / runBytes;
        for (int i = 0; i < counts.length; i++) {
            source += run % counts[i] * steps[i];
            run /= counts[i];
        }
        return source;
    }

    /** Returns how much of the view's range to read at once, from the byte that is due at a position of the packed form. */
    int windowAt(long position, long end) {
        long wanted = sourceOf(end - 1) + 1 - sourceOf(position);
        if (steps[0] - runBytes >= WIDE_GAP) {
            wanted = Math.min(wanted, runBytes - position % runBytes);
        }
        return (int) Math.min(wanted, Chunk.MOST_BYTES);
    }

    /** Appends all that such a window holds of the packed form, as far as the target has room. */
    void copy(ByteBuffer window, long position, ByteBuffer target) {
        long start = sourceOf(position);
        long next = position;
        while (target.hasRemaining()) {
            long from = sourceOf(next) - start;
            long length = runBytes - next % runBytes;
            long runsInRow = length == runBytes ? counts[0] - next / runBytes % counts[0] : 1;
            for (; runsInRow > 0 && target.hasRemaining(); runsInRow--, from += steps[0]) {
                if (from >= window.limit()) {
                    return;
                }
                int taken = (int) Math.min(Math.min(length, window.limit() - from), target.remaining());
                target.put(target.position(), window, (int) from, taken).position(target.position() + taken);
                next += taken;
                if (taken < length) {
                    return;
                }
            }
        }
    }
}
