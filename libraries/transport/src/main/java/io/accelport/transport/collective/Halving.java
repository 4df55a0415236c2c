package io.accelport.transport.collective;

import io.accelport.spi.ElementType;
import io.accelport.spi.collective.Reduction;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;

/**
 * An all-reduce by recursive halving and doubling, for any number of ranks (Traeff's schedule on a circulant graph). The
 * elements are cut into one block for each rank, and a rank counts the blocks from its own. In each step it passes the far
 * half of the blocks that it still has to the rank that is as far ahead, until it has only its own block, fully reduced.
 * The same steps in reverse spread the results.
 *
 * <p>So a rank sends 2 (n - 1) blocks in 2 ceil(log2 n) messages. Each element is reduced in one place, in an order that
 * depends only on the number of ranks and of elements.
 */
final class Halving {
    private final int size;
    private final int rank;
    private final Step step;

    /** Sends to one rank while it receives from another. */
    interface Step {
        ByteBuffer swap(int to, ByteBuffer bytes, int from);
    }

    Halving(int size, int rank, Step step) {
        this.size = size;
        this.rank = rank;
        this.step = step;
    }

    /** Replaces all of a buffer's elements with their reduction. */
    void allReduce(ByteBuffer all, ElementType type, Reduction reduction) {
        int bytes = all.capacity();
        long count = bytes / type.bytes();
        int own = (int) (count * rank / size) * type.bytes();
        int[] starts = new int[size + 1];
        Arrays.setAll(starts, block -> (int) (count * (rank + block) / size * type.bytes() - own));
        ByteBuffer blocks =
                ByteBuffer.allocate(bytes).put(0, all, own, bytes - own).put(bytes - own, all, 0, own);

        Deque<Integer> held = new ArrayDeque<>();
        for (int have = size; have > 1; have = halfOf(have)) {
            held.push(have);
            int kept = halfOf(have);
            ByteBuffer far = blocks.slice(starts[kept], starts[have] - starts[kept]);
            Arithmetic.accumulate(
                    blocks.slice(0, starts[have - kept]), step.swap(ahead(kept), far, ahead(-kept)), type, reduction);
        }
        Arithmetic.finish(blocks.slice(0, starts[1]), size, type, reduction);
        for (int have : held) {
            int kept = halfOf(have);
            ByteBuffer far = blocks.slice(starts[kept], starts[have] - starts[kept]);
            ByteBuffer arrived = step.swap(ahead(-kept), blocks.slice(0, starts[have - kept]), ahead(kept));
            far.put(PipeRoute.exactly(far.remaining(), arrived));
        }
        all.put(own, blocks, 0, bytes - own).put(0, blocks, bytes - own, own);
    }

    private static int halfOf(int blocks) {
        return (blocks + 1) / 2;
    }

    private int ahead(int distance) {
        return Math.floorMod(rank + distance, size);
    }
}
