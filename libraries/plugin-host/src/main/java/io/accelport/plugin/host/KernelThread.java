package io.accelport.plugin.host;

import io.accelport.spi.BadArgumentException;
import io.accelport.spi.HostRegion;
import io.accelport.spi.kernel.JavaKernel;
import io.accelport.spi.kernel.KernelArguments;
import io.accelport.spi.kernel.KernelArguments.Kind;
import io.accelport.spi.kernel.LaunchShape;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import org.jspecify.annotations.Nullable;

/** Runs blocks of one launch on one core: each thread of a block in turn, or only the first. */
final class KernelThread implements JavaKernel.Invocation {
    private final JavaKernel code;
    private final LaunchShape shape;
    private final ArgumentValues arguments;
    private final HostAssertions assertions;
    private final Workers workers;
    private final boolean perBlock;
    private final int[] block = new int[3];
    private final int[] thread = new int[3];
    private final @Nullable FloatBuffer[] floats;
    private final @Nullable IntBuffer[] ints;
    private @Nullable FloatScratch scratch;

    /** Unwinds a kernel whose assertion failed. It is an error so that a kernel's own handlers let it pass. */
    static final class Ended extends Error {
        private static final long serialVersionUID = 1L;

        Ended() {
            super(null, null, false, false);
        }
    }

    KernelThread(Launch.Call call, HostAssertions assertions, Workers workers) {
        code = call.code();
        shape = call.shape();
        arguments = call.arguments();
        this.assertions = assertions;
        this.workers = workers;
        perBlock = code.runsPerBlock();
        floats = new FloatBuffer[arguments.count()];
        ints = new IntBuffer[arguments.count()];
    }

    void runBlock(long index) {
        block[0] = (int) (index % shape.gridX());
        block[1] = (int) (index / shape.gridX() % shape.gridY());
        block[2] = (int) (index / shape.gridX() / shape.gridY());
        if (perBlock) {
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
    public FloatBuffer floats(int index) {
        arguments.read(index, Kind.ADDRESS);
        FloatBuffer view = floats[index];
        if (view == null) {
            view = JavaKernel.Invocation.super.floats(index);
            floats[index] = view;
        }
        return view;
    }

    @Override
    public IntBuffer ints(int index) {
        arguments.read(index, Kind.ADDRESS);
        IntBuffer view = ints[index];
        if (view == null) {
            view = JavaKernel.Invocation.super.ints(index);
            ints[index] = view;
        }
        return view;
    }

    @Override
    public void readFloats(int index, long first, float[] target, int offset, int count) {
        if (isInOneView(index, first, count)) {
            floats(index).get((int) first, target, offset, count);
        } else {
            JavaKernel.Invocation.super.readFloats(index, first, target, offset, count);
        }
    }

    @Override
    public void writeFloats(int index, long first, float[] source, int offset, int count) {
        if (isInOneView(index, first, count)) {
            floats(index).put((int) first, source, offset, count);
        } else {
            JavaKernel.Invocation.super.writeFloats(index, first, source, offset, count);
        }
    }

    /** The default methods take the rest: large buffers, and ranges that need an error. */
    private boolean isInOneView(int index, long first, int count) {
        long bytes = arguments.extent(index);
        return bytes <= Integer.MAX_VALUE && first >= 0 && count >= 0 && first <= bytes / Float.BYTES - count;
    }

    @Override
    public float[] scratchFloats(int slot, int length) {
        if (scratch == null) {
            scratch = workers.scratch();
        }
        return scratch.get(slot, length);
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
