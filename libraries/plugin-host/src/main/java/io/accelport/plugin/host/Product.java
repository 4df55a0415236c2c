package io.accelport.plugin.host;

import io.accelport.spi.kernel.Gemm;
import io.accelport.spi.kernel.JavaKernel;
import io.accelport.spi.kernel.LaunchShape;

/** A matrix product as a kernel: each block has OpenBLAS compute one tile of one result, or several small results. */
final class Product implements JavaKernel {
    /** Doing this many multiplications takes about as long as waking a thread. */
    private static final double WORTH_A_CORE = 1 << 20;

    /** A product with a vector reads each element once, and waits for memory for this many multiplications. */
    private static final int VECTOR_COST = 8;

    /** Tiles start on whole vector registers and cache lines. */
    private static final int EDGE = 16;

    private final OpenBlas blas;
    private final Gemm gemm;
    private final long a;
    private final long b;
    private final long c;
    private final int tileRows;
    private final int tileColumns;
    private final int productsPerBlock;

    Product(OpenBlas blas, Gemm gemm, long a, long b, long c, int cores) {
        this.blas = blas;
        this.gemm = gemm;
        this.a = a;
        this.b = b;
        this.c = c;
        double cost = (double) Math.max(gemm.m(), VECTOR_COST) * Math.max(gemm.n(), VECTOR_COST) * gemm.k();
        int useful =
                blas.isSplittable() ? (int) Math.max(1, Math.min(cores, cost * gemm.batchCount() / WORTH_A_CORE)) : 1;
        int tiles = divideUp(useful, gemm.batchCount());
        int down = bestTilesDown(tiles);
        tileRows = tileSide(gemm.m(), down);
        tileColumns = tileSide(gemm.n(), tiles / down);
        productsPerBlock = useful == 1 ? gemm.batchCount() : 1;
    }

    /** Each tile copies its rows of A and its columns of B, so the squarest tiles copy least. */
    private int bestTilesDown(int tiles) {
        int best = 1;
        for (int down = 2; down <= tiles; down++) {
            if (tiles % down == 0 && copied(down, tiles / down) < copied(best, tiles / best)) {
                best = down;
            }
        }
        return best;
    }

    private long copied(int down, int across) {
        return (long) gemm.m() * across + (long) gemm.n() * down;
    }

    private static int tileSide(int size, int parts) {
        return (int) Math.min(size, (long) divideUp(divideUp(size, parts), EDGE) * EDGE);
    }

    private static int divideUp(int size, int divisor) {
        return (size - 1) / divisor + 1;
    }

    LaunchShape shape() {
        return LaunchShape.grid(
                divideUp(gemm.n(), tileColumns),
                divideUp(gemm.m(), tileRows),
                divideUp(gemm.batchCount(), productsPerBlock));
    }

    @Override
    public void run(Invocation at) {
        long column = (long) at.block(0) * tileColumns;
        long row = (long) at.block(1) * tileRows;
        long inA = gemm.a().isTransposed() ? row : row * gemm.a().leadingDimension();
        long inB = gemm.b().isTransposed() ? column * gemm.b().leadingDimension() : column;
        long inC = row * gemm.c().leadingDimension() + column;
        int first = at.block(2) * productsPerBlock;
        for (int index = first; index < first + productsPerBlock; index++) {
            blas.multiply(
                    gemm,
                    (int) Math.min(tileRows, gemm.m() - row),
                    (int) Math.min(tileColumns, gemm.n() - column),
                    a + Float.BYTES * (index * gemm.a().stride() + inA),
                    b + Float.BYTES * (index * gemm.b().stride() + inB),
                    c + Float.BYTES * (index * gemm.c().stride() + inC));
        }
    }

    /** The launch of a product, between the steps that the library needs around it. */
    static final class Queued extends Work {
        /** A build without threads may keep its buffers without a lock, and one with OpenMP uses every core. */
        private static final Object ONE_AT_A_TIME = new Object();

        private final OpenBlas blas;
        private final Launch launch;

        Queued(OpenBlas blas, Launch launch) {
            this.blas = blas;
            this.launch = launch;
        }

        @Override
        void run() {
            try {
                if (blas.isSplittable()) {
                    runSplit();
                } else {
                    synchronized (ONE_AT_A_TIME) {
                        launch.run();
                    }
                }
            } finally {
                blas.release();
            }
        }

        private void runSplit() {
            blas.useCallingThreadsOnly();
            try {
                launch.run();
            } finally {
                blas.restoreThreads();
            }
        }

        @Override
        boolean isBrief() {
            return false;
        }
    }
}
