package io.accelport.spi.kernel;

import io.accelport.spi.BadArgumentException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * How many copies of a kernel run: a grid of blocks, each of one thread unless set otherwise. A backend refuses the
 * parts that its devices lack, such as threads within a block. Immutable.
 */
public final class LaunchShape {
    private final int gridX;
    private final int gridY;
    private final int gridZ;
    private final int blockX;
    private final int blockY;
    private final int blockZ;
    private final int sharedBytes;
    private final int clusters;

    private LaunchShape(
            int gridX, int gridY, int gridZ, int blockX, int blockY, int blockZ, int sharedBytes, int clusters) {
        this.gridX = gridX;
        this.gridY = gridY;
        this.gridZ = gridZ;
        this.blockX = blockX;
        this.blockY = blockY;
        this.blockZ = blockZ;
        this.sharedBytes = sharedBytes;
        this.clusters = clusters;
        if (gridX < 1 || gridY < 1 || gridZ < 1 || blockX < 1 || blockY < 1 || blockZ < 1) {
            throw new BadArgumentException("Every side of a launch must be at least 1, but it is " + this + ".");
        }
        if (sharedBytes < 0 || clusters < 0) {
            throw new BadArgumentException("Shared memory and clusters cannot be negative, as in " + this + ".");
        }
    }

    /** Returns a row of blocks. */
    public static LaunchShape grid(int x) {
        return grid(x, 1, 1);
    }

    /** Returns a grid of blocks. */
    public static LaunchShape grid(int x, int y, int z) {
        return new LaunchShape(x, y, z, 1, 1, 1, 0, 0);
    }

    /** Returns a copy in which each block is a row of threads. */
    public LaunchShape withBlock(int x) {
        return withBlock(x, 1, 1);
    }

    /** Returns a copy in which each block is a grid of threads. */
    public LaunchShape withBlock(int x, int y, int z) {
        return new LaunchShape(gridX, gridY, gridZ, x, y, z, sharedBytes, clusters);
    }

    /** Returns a copy in which each block has this much dynamic shared memory. */
    public LaunchShape withSharedBytes(int bytes) {
        return new LaunchShape(gridX, gridY, gridZ, blockX, blockY, blockZ, bytes, clusters);
    }

    /** Returns a copy whose blocks are scheduled together on this many clusters of cores, as a union task. */
    public LaunchShape withClusters(int count) {
        return new LaunchShape(gridX, gridY, gridZ, blockX, blockY, blockZ, sharedBytes, count);
    }

    /** Returns the number of blocks along x. */
    public int gridX() {
        return gridX;
    }

    /** Returns the number of blocks along y. */
    public int gridY() {
        return gridY;
    }

    /** Returns the number of blocks along z. */
    public int gridZ() {
        return gridZ;
    }

    /** Returns a block's threads along x. */
    public int blockX() {
        return blockX;
    }

    /** Returns a block's threads along y. */
    public int blockY() {
        return blockY;
    }

    /** Returns a block's threads along z. */
    public int blockZ() {
        return blockZ;
    }

    /** Returns each block's dynamic shared memory. */
    public int sharedBytes() {
        return sharedBytes;
    }

    /** Returns the clusters that run the blocks together, or 0 if each block is scheduled alone. */
    public int clusters() {
        return clusters;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof LaunchShape that
                && gridX == that.gridX
                && gridY == that.gridY
                && gridZ == that.gridZ
                && blockX == that.blockX
                && blockY == that.blockY
                && blockZ == that.blockZ
                && sharedBytes == that.sharedBytes
                && clusters == that.clusters;
    }

    @Override
    public int hashCode() {
        return Objects.hash(gridX, gridY, gridZ, blockX, blockY, blockZ, sharedBytes, clusters);
    }

    @Override
    public String toString() {
        return gridX + "x" + gridY + "x" + gridZ + " blocks of " + blockX + "x" + blockY + "x" + blockZ
                + (sharedBytes == 0 ? "" : ", " + sharedBytes + " shared bytes")
                + (clusters == 0 ? "" : ", " + clusters + " clusters");
    }
}
