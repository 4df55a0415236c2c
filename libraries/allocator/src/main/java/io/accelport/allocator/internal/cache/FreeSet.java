package io.accelport.allocator.internal.cache;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Free blocks, ordered by size and then address.
 *
 * <p>Each power of two is cut into 32 <em>size classes</em>. A two-level bitmap tells which classes hold a block, and
 * each class is a treap linked through the blocks themselves. Most classes hold one block or none, so most operations
 * take a few steps, many equal holes cost a logarithm, and nothing allocates.
 *
 * <p>The block that was last cut or grown stays <em>loose</em>, outside the classes. Programs tend to cut the same block
 * again, or to free its neighbour next, and then nothing is relinked.
 */
final class FreeSet {
    private static final int WORDS = 28;

    private final @Nullable Block[] roots = new Block[WORDS * Long.SIZE];
    private final long[] occupied = new long[WORDS];
    private long occupiedWords;
    private @Nullable Block loose;

    private static int classOf(long size) {
        long units = size >>> 9;
        int shift = 58 - Long.numberOfLeadingZeros(units | 32);
        return (shift << 5) + (int) (units >>> shift);
    }

    /** Returns the first block of at least this size. */
    @Nullable
    Block ceiling(long size) {
        Block linked = linkedCeiling(size);
        Block other = loose;
        return other != null && other.size >= size && (linked == null || isBefore(other, linked)) ? other : linked;
    }

    private static boolean isBefore(Block block, Block other) {
        return block.size < other.size || (block.size == other.size && block.address < other.address);
    }

    private @Nullable Block linkedCeiling(long size) {
        int sizeClass = classOf(size);
        Block best = null;
        for (Block node = roots[sizeClass]; node != null; ) {
            if (node.size >= size) {
                best = node;
                node = node.left;
            } else {
                node = node.right;
            }
        }
        return best != null ? best : firstAbove(sizeClass);
    }

    @Nullable
    Block after(Block block) {
        linkLoose();
        if (block.right != null) {
            return leftmost(block.right);
        }
        Block node = block;
        while (node.parent != null && node.parent.right == node) {
            node = node.parent;
        }
        return node.parent != null ? node.parent : firstAbove(block.sizeClass);
    }

    @Nullable
    Block last() {
        linkLoose();
        if (occupiedWords == 0) {
            return null;
        }
        int word = 63 - Long.numberOfLeadingZeros(occupiedWords);
        Block node = roots[(word << 6) + 63 - Long.numberOfLeadingZeros(occupied[word])];
        while (node != null && node.right != null) {
            node = node.right;
        }
        return node;
    }

    /** Returns the blocks of at least this size, in order. */
    List<Block> from(long size) {
        List<Block> blocks = new ArrayList<>();
        for (Block block = ceiling(size); block != null; block = after(block)) {
            blocks.add(block);
        }
        return blocks;
    }

    void remove(Block block) {
        if (block == loose) {
            loose = null;
        } else {
            unlink(block);
        }
    }

    /** Moves a member's bounds. One that is loose, or is alone in its class and stays in it, is not relinked. */
    void reshape(Block block, long address, long size) {
        if (block != loose
                && (block.parent != null
                        || block.left != null
                        || block.right != null
                        || classOf(size) != block.sizeClass)) {
            unlink(block);
            linkLoose();
            loose = block;
        }
        block.address = address;
        block.size = size;
    }

    private void linkLoose() {
        if (loose != null) {
            add(loose);
            loose = null;
        }
    }

    void add(Block block) {
        int sizeClass = classOf(block.size);
        block.sizeClass = sizeClass;
        Block root = roots[sizeClass];
        if (root == null) {
            roots[sizeClass] = block;
            occupied[sizeClass >>> 6] |= 1L << sizeClass;
            occupiedWords |= 1L << (sizeClass >>> 6);
        } else {
            insertBelow(root, block);
        }
    }

    private void unlink(Block block) {
        while (block.left != null && block.right != null) {
            rotateUp(block.left.priority > block.right.priority ? block.left : block.right, block);
        }
        Block child = block.left != null ? block.left : block.right;
        if (child == null && block.parent == null) {
            int sizeClass = block.sizeClass;
            roots[sizeClass] = null;
            occupied[sizeClass >>> 6] &= ~(1L << sizeClass);
            if (occupied[sizeClass >>> 6] == 0) {
                occupiedWords &= ~(1L << (sizeClass >>> 6));
            }
            return;
        }
        replace(block, child);
        block.parent = null;
        block.left = null;
        block.right = null;
    }

    private void insertBelow(Block root, Block block) {
        Block node = root;
        while (true) {
            boolean before = isBefore(block, node);
            Block child = before ? node.left : node.right;
            if (child != null) {
                node = child;
            } else if (before) {
                node.left = block;
                break;
            } else {
                node.right = block;
                break;
            }
        }
        block.parent = node;
        while (block.parent != null && block.parent.priority < block.priority) {
            rotateUp(block, block.parent);
        }
    }

    private void rotateUp(Block child, Block parent) {
        replace(parent, child);
        Block inner;
        if (parent.left == child) {
            inner = child.right;
            parent.left = inner;
            child.right = parent;
        } else {
            inner = child.left;
            parent.right = inner;
            child.left = parent;
        }
        if (inner != null) {
            inner.parent = parent;
        }
        parent.parent = child;
    }

    private void replace(Block old, @Nullable Block successor) {
        Block parent = old.parent;
        if (parent == null) {
            roots[old.sizeClass] = successor;
        } else if (parent.left == old) {
            parent.left = successor;
        } else {
            parent.right = successor;
        }
        if (successor != null) {
            successor.parent = parent;
        }
    }

    private @Nullable Block firstAbove(int sizeClass) {
        int word = sizeClass >>> 6;
        long classes = occupied[word] & (-2L << sizeClass);
        if (classes == 0) {
            long words = occupiedWords & (-2L << word);
            if (words == 0) {
                return null;
            }
            word = Long.numberOfTrailingZeros(words);
            classes = occupied[word];
        }
        return leftmost(roots[(word << 6) + Long.numberOfTrailingZeros(classes)]);
    }

    private static @Nullable Block leftmost(@Nullable Block root) {
        Block node = root;
        while (node != null && node.left != null) {
            node = node.left;
        }
        return node;
    }
}
