package io.accelport.allocator;

/**
 * Names a memory pool by two numbers, as PyTorch does.
 *
 * @param first by PyTorch's custom, set for the pool of a captured graph
 * @param second by PyTorch's custom, set for a pool that a user made
 */
public record PoolId(long first, long second) {
    /** The pools that serve every request which no private pool claims. */
    public static final PoolId DEFAULT = new PoolId(0, 0);

    @Override
    public String toString() {
        return "(" + first + ", " + second + ")";
    }
}
