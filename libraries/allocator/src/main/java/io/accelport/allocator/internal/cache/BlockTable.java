package io.accelport.allocator.internal.cache;

import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One pool's blocks by their numbers, and their order within each segment. The caller holds the stream's lock.
 *
 * <p>Blocks point at each other by number, because storing a reference pays the collector's write barrier, and a split
 * or a merge stores many. A segment's blocks form a ring with an {@link Block#EDGE}, so its ends need no branch.
 */
final class BlockTable {
    /** The number of an edge that belongs to no segment. It is larger than any block, so it also ends a {@link FreeSet}'s lists. */
    static final int NONE = 0;

    private static final int FIRST_CAPACITY = 16;
    private static final int FEW_BLOCKS = 512;

    private final BlockPool pool;
    private final Block none;
    private Block[] blocks;

    /** The numbers below {@link #end} that no block has. */
    private int[] unused = {};

    private int unusedCount;
    private int end = 1;

    BlockTable(BlockPool pool) {
        this.pool = pool;
        none = new Block(pool, new Segment(pool, 0, 0, null, List.of()), NONE);
        none.size = Long.MAX_VALUE;
        none.state = Block.EDGE;
        blocks = new Block[FIRST_CAPACITY];
        blocks[NONE] = none;
    }

    Block get(int number) {
        return blocks[number];
    }

    /** Returns null for an edge. */
    @Nullable
    Block find(int number) {
        Block block = blocks[number];
        return block.state == Block.EDGE ? null : block;
    }

    /** Returns the one block of a new segment. */
    Block add(Segment segment) {
        Block edge = create(segment);
        edge.state = Block.EDGE;
        edge.address = segment.address;
        edge.previousNumber = edge.number;
        edge.nextNumber = edge.number;
        segment.edgeNumber = edge.number;
        return insertBefore(edge, segment.size);
    }

    void remove(Segment segment) {
        dropSpares(segment);
        forgetChain(segment.edgeNumber);
        segment.edgeNumber = NONE;
    }

    /** Returns a claimed block for the first bytes of another, whose bounds the caller moves. */
    Block insertBefore(Block block, long size) {
        Segment segment = block.segment;
        Block front = segment.spareNumber == NONE ? create(segment) : blocks[segment.spareNumber];
        segment.spareNumber = front.nextNumber;
        front.address = block.address;
        front.size = size;
        front.nextNumber = block.number;
        front.previousNumber = block.previousNumber;
        blocks[block.previousNumber].nextNumber = front.number;
        block.previousNumber = front.number;
        return front;
    }

    /** Unlinks a block whose bytes a neighbour takes over, and keeps it for its segment's next split. */
    void discard(Block block) {
        blocks[block.previousNumber].nextNumber = block.nextNumber;
        blocks[block.nextNumber].previousNumber = block.previousNumber;
        block.state = Block.CLAIMED;
        block.nextNumber = block.segment.spareNumber;
        block.segment.spareNumber = block.number;
    }

    private void dropSpares(Segment segment) {
        forgetChain(segment.spareNumber);
        segment.spareNumber = NONE;
    }

    /** Gives up what only a past burst of blocks needed. A few spares are cheaper to keep than to make again. */
    void trim(Collection<Segment> segments) {
        if (end <= FEW_BLOCKS) {
            return;
        }
        segments.forEach(this::dropSpares);
        if (segments.isEmpty()) {
            blocks = Arrays.copyOf(blocks, FIRST_CAPACITY);
            unused = new int[0];
            unusedCount = 0;
            end = 1;
        }
    }

    private Block create(Segment segment) {
        int number = unusedCount > 0 ? unused[--unusedCount] : end++;
        if (number == blocks.length) {
            blocks = Arrays.copyOf(blocks, 2 * number);
        }
        Block block = new Block(pool, segment, number);
        blocks[number] = block;
        return block;
    }

    /** Forgets a block and those after it, up to the end of a chain or once round a ring. */
    private void forgetChain(int first) {
        for (Block block = blocks[first]; block != none; ) {
            if (unusedCount == unused.length) {
                unused = Arrays.copyOf(unused, Math.max(FIRST_CAPACITY, 2 * unusedCount));
            }
            unused[unusedCount++] = block.number;
            blocks[block.number] = none;
            int next = block.nextNumber;
            block.previousNumber = NONE;
            block.nextNumber = NONE;
            block = blocks[next];
        }
    }
}
