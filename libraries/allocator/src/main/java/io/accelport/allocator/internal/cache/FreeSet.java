package io.accelport.allocator.internal.cache;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Free blocks of one pool, ordered by size and then address.
 *
 * <p>Each power of two is cut into 32 <em>size classes</em>. A two-level bitmap tells which classes hold a block, and each
 * class is a sorted list through the blocks themselves. Most classes hold a few blocks at most, and a short list is much
 * quicker than a balanced tree. A walk that gets long jumps to the nearest <em>stop</em>, a block that a tree also has,
 * and leaves new stops behind it. So many equal holes cost a logarithm, when averaged over the calls.
 *
 * <p>A block that is cut or grown several times in a row becomes <em>loose</em>: it stays outside the classes, and is not
 * relinked, until another block is cut or grown.
 */
final class FreeSet {
    private static final int WORDS = 28;
    private static final int CLASSES = WORDS * Long.SIZE;
    private static final int STEPS_BEFORE_JUMP = 48;
    private static final int STEPS_BETWEEN_STOPS = 8;
    private static final int LOOSE_FROM = 3;

    private record Key(long size, long address) implements Comparable<Key> {
        @Override
        public int compareTo(Key other) {
            return size != other.size ? Long.compare(size, other.size) : Long.compareUnsigned(address, other.address);
        }
    }

    private final BlockTable table;

    /** After the classes comes one that is always empty, where a search ends that finds nothing. */
    private final int[] heads = new int[CLASSES + 1];

    private final long[] occupied = new long[WORDS + 1];
    private final NavigableMap<Key, Block> stops = new TreeMap<>();
    private long occupiedWords = 1L << WORDS;
    private int loose = BlockTable.NONE;
    private int lastReshaped;
    private int repeats;

    FreeSet(BlockTable table) {
        this.table = table;
    }

    private static int classOf(long size) {
        long units = size >>> 9;
        int shift = 58 - Long.numberOfLeadingZeros(units | 32);
        return (shift << 5) + (int) (units >>> shift);
    }

    /** Returns the first block of at least this size. */
    @Nullable
    Block ceiling(long size) {
        Block best = linkedCeiling(size);
        if (loose != BlockTable.NONE) {
            Block other = table.get(loose);
            best = other.size >= size && isBefore(other, best.size, best.address) ? other : best;
        }
        return best.number == BlockTable.NONE ? null : best;
    }

    private Block linkedCeiling(long size) {
        int sizeClass = classOf(size);
        if ((occupiedWords & (-1L << (sizeClass >>> 6))) == 1L << WORDS) {
            return table.get(BlockTable.NONE);
        }
        int number = seek(sizeClass, size, 0).number;
        return table.get(number | (heads[classAbove(sizeClass)] & ~Masks.ifNonZero(number)));
    }

    @Nullable
    Block after(Block block) {
        linkLoose();
        return table.find(block.nextFree != BlockTable.NONE ? block.nextFree : heads[classAbove(block.sizeClass)]);
    }

    /** Returns 0 for an empty set. */
    long largestSize() {
        linkLoose();
        for (int word = WORDS - 1; word >= 0; word--) {
            if (occupied[word] != 0) {
                int sizeClass = (word << 6) + 63 - Long.numberOfLeadingZeros(occupied[word]);
                return table.get(seek(sizeClass, Long.MAX_VALUE, 0).previousFree).size;
            }
        }
        return 0;
    }

    /** Returns the blocks of at least this size, in order. */
    List<Block> from(long size) {
        List<Block> blocks = new ArrayList<>();
        for (Block block = ceiling(size); block != null; block = after(block)) {
            blocks.add(block);
        }
        return blocks;
    }

    void add(Block block) {
        int sizeClass = classOf(block.size);
        Block next = seek(sizeClass, block.size, block.address);
        int previous = next.previousFree;
        block.sizeClass = sizeClass;
        block.previousFree = previous;
        block.nextFree = next.number;
        next.previousFree = block.number;
        follow(previous, block.number, sizeClass);
        occupied[sizeClass >>> 6] |= 1L << sizeClass;
        occupiedWords |= 1L << (sizeClass >>> 6);
    }

    void remove(Block block) {
        if (block.number == loose) {
            loose = BlockTable.NONE;
        } else {
            unlink(block);
        }
    }

    /** Moves a member's bounds. */
    void reshape(Block block, long address, long size) {
        boolean wasLinked = block.number != loose;
        if (wasLinked) {
            unlink(block);
            linkLoose();
        }
        block.address = address;
        block.size = size;
        if (wasLinked) {
            repeats = (repeats + 1) & ~Masks.ifNonZero(block.number ^ lastReshaped);
            lastReshaped = block.number;
            if (repeats < LOOSE_FROM) {
                add(block);
            } else {
                loose = block.number;
            }
        }
    }

    private void linkLoose() {
        if (loose != BlockTable.NONE) {
            add(table.get(loose));
            loose = BlockTable.NONE;
        }
    }

    private void unlink(Block block) {
        if (block.isStop) {
            block.isStop = false;
            stops.remove(new Key(block.size, block.address));
        }
        int sizeClass = block.sizeClass;
        table.get(block.nextFree).previousFree = block.previousFree;
        follow(block.previousFree, block.nextFree, sizeClass);
        long word = occupied[sizeClass >>> 6] &= ~((1L << sizeClass) & ~Masks.ifNonZero(heads[sizeClass]));
        occupiedWords &= ~((1L << (sizeClass >>> 6)) & ~Masks.ifNonZero(word));
    }

    private void follow(int previous, int next, int sizeClass) {
        table.get(previous).nextFree = next;
        heads[sizeClass] = Masks.choose(Masks.ifNonZero(previous), heads[sizeClass], next);
    }

    /**
     * Returns the first block of a class that is not before a key, or else {@link BlockTable#NONE}. Either way, the result
     * points back at the last block that is.
     */
    private Block seek(int sizeClass, long size, long address) {
        int previous = BlockTable.NONE;
        Block block = table.get(heads[sizeClass]);
        for (int steps = 0; isBefore(block, size, address); steps++) {
            if (steps == STEPS_BEFORE_JUMP) {
                return seekFar(block, size, address);
            }
            previous = block.number;
            block = table.get(block.nextFree);
        }
        block.previousFree = previous;
        return block;
    }

    /** A stop between the block and the key has their class too. */
    private Block seekFar(Block passed, long size, long address) {
        Map.Entry<Key, Block> stop = stops.lowerEntry(new Key(size, address));
        Block previous = stop != null
                        && isBefore(passed, stop.getKey().size(), stop.getKey().address())
                ? stop.getValue()
                : passed;
        Block block = table.get(previous.nextFree);
        for (int steps = 1; isBefore(block, size, address); steps++) {
            if (steps % STEPS_BETWEEN_STOPS == 0) {
                block.isStop = true;
                stops.put(new Key(block.size, block.address), block);
            }
            previous = block;
            block = table.get(block.nextFree);
        }
        block.previousFree = previous.number;
        return block;
    }

    /** One branch for both numbers. Halving the addresses keeps their difference from overflowing. */
    private static boolean isBefore(Block block, long size, long address) {
        long bySize = block.size - size;
        long byAddress = (block.address >>> 1) - (address >>> 1);
        return (bySize | (byAddress & (bySize - 1))) < 0;
    }

    /** Returns the next class that holds a block, or else the one that is always empty. */
    private int classAbove(int sizeClass) {
        int word = sizeClass >>> 6;
        long near = occupied[word] & (-2L << sizeClass);
        int nextWord = Long.numberOfTrailingZeros(occupiedWords & (-2L << word));
        return Masks.choose(
                Masks.ifNonZero(near),
                (word << 6) + Long.numberOfTrailingZeros(near),
                (nextWord << 6) + (Long.numberOfTrailingZeros(occupied[nextWord]) & 63));
    }
}
