package io.accelport.plugin.host;

import io.accelport.spi.BadArgumentException;
import io.accelport.spi.HostRegion;
import io.accelport.spi.kernel.JavaKernel;
import io.accelport.spi.kernel.KernelArguments;
import io.accelport.spi.kernel.KernelArguments.Kind;
import io.accelport.spi.kernel.LaunchShape;

/** Plays each thread of a block in turn, on one core. */
final class KernelThread implements JavaKernel.Invocation {
    private final JavaKernel code;
    private final LaunchShape shape;
    private final ArgumentValues arguments;
    private final HostAssertions assertions;
    private final int[] block = new int[3];
    private final int[] thread = new int[3];

    /** Unwinds a kernel whose assertion failed. It is an error so that a kernel's own handlers let it pass. */
    static final class Ended extends Error {
        private static final long serialVersionUID = 1L;

        Ended() {
            super(null, null, false, false);
        }
    }

    KernelThread(Launch.Call call, HostAssertions assertions) {
        code = call.code();
        shape = call.shape();
        arguments = call.arguments();
        this.assertions = assertions;
    }

    void runBlock(long index) {
        block[0] = (int) (index % shape.gridX());
        block[1] = (int) (index / shape.gridX() % shape.gridY());
        block[2] = (int) (index / shape.gridX() / shape.gridY());
        if (code.runsPerBlock()) {
            runThread();
            return;
        }
        for (thread[2] = 0; thread[2] < shape.blockZ(); thread[2]++) {
            for (thread[1] = 0; thread[1] < shape.blockY(); thread[1]++) {
                for (thread[0] = 0; thread[0] < shape.blockX(); thread[0]++) {
                    runThread();
                }
            }
        }
    }

    private void runThread() {
        try {
            code.run(this);
        } catch (Ended assertionFailed) {
            // The other threads go on.
        }
    }

    @Override
    public LaunchShape shape() {
        return shape;
    }

    @Override
    public int block(int axis) {
        return block[axis];
    }

    @Override
    public int thread(int axis) {
        return thread[axis];
    }

    @Override
    public KernelArguments arguments() {
        return arguments;
    }

    @Override
    public HostRegion buffer(int index) {
        return arguments.buffer(index);
    }

    @Override
    public int intArgument(int index) {
        return (int) arguments.read(index, Kind.INT32);
    }

    @Override
    public long longArgument(int index) {
        return arguments.read(index, Kind.INT64);
    }

    @Override
    public float floatArgument(int index) {
        return Float.intBitsToFloat((int) arguments.read(index, Kind.FLOAT32));
    }

    @Override
    public double doubleArgument(int index) {
        return Double.longBitsToDouble(arguments.read(index, Kind.FLOAT64));
    }

    @Override
    public void check(boolean condition, String message) {
        if (!condition) {
            fail(String.valueOf(message));
        }
    }

    @SuppressWarnings("UnnecessaryStringBuilder") // See WorkerClasses.
    private void fail(String message) {
        int last = arguments.count() - 1;
        boolean shaped = last >= 1 && arguments.kind(last - 1) == Kind.ADDRESS && arguments.kind(last) == Kind.INT32;
        long memory = shaped ? arguments.bits(last - 1) : 0;
        if (!shaped || (memory != 0 && !assertions.owns(memory))) {
            throw new BadArgumentException(new StringBuilder("The assertion '")
                    .append(message)
                    .append("' failed in a launch whose last two arguments are not those for assertions.")
                    .toString());
        }
        if (memory != 0) {
            assertions.record(memory, message, (int) arguments.bits(last), block, thread);
        }
        throw new Ended();
    }
}
