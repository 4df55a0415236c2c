package io.accelport.spi.kernel;

import io.accelport.spi.BadArgumentException;
import io.accelport.spi.HostRegion;
import java.nio.ByteBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.util.List;
import java.util.Optional;

/**
 * A kernel for a backend that runs on the host. It runs on the backend's own threads and, like any kernel, must not call
 * Accelport. Reading an argument that is missing, of another type or too short fails that launch alone. Any other
 * exception that escapes the kernel loses the device.
 */
@FunctionalInterface
public interface JavaKernel {
    /** Does the work of one thread of the launch. Threads run in no set order. */
    void run(Invocation invocation);

    /**
     * Returns a kernel whose body runs once for each block, such as a row or a tile, whatever the block's size. The
     * blocks are spread over the cores. This is the form that is fast on a CPU.
     *
     * @param parameters as in {@link KernelParameter#parseAll}, such as {@code "float *x, int n"}; launches are checked
     *     against them
     * @since 0.2
     */
    static JavaKernel perBlock(String parameters, JavaKernel body) {
        return new DeclaredJavaKernel(KernelParameter.parseAll(parameters), true, body);
    }

    /**
     * Returns a kernel whose body runs once for each thread, and whose launches are checked.
     *
     * @param parameters as in {@link KernelParameter#parseAll}
     * @since 0.2
     */
    static JavaKernel perThread(String parameters, JavaKernel body) {
        return new DeclaredJavaKernel(KernelParameter.parseAll(parameters), false, body);
    }

    /**
     * Tells whether only the first thread of each block has work, so that a backend can leave out the others.
     *
     * @since 0.2
     */
    default boolean runsPerBlock() {
        return false;
    }

    /**
     * Returns the parameters, if the kernel declares them.
     *
     * @since 0.2
     */
    default Optional<List<KernelParameter>> parameters() {
        return Optional.empty();
    }

    /**
     * One thread's place in a launch, and the arguments, each of which must be read as the type it was given. It is valid
     * only during {@link JavaKernel#run}, and only backends implement it.
     */
    interface Invocation {
        /** Returns the launch's shape. */
        LaunchShape shape();

        /** Returns the block's position along axis 0 (x), 1 (y) or 2 (z). */
        int block(int axis);

        /** Returns the thread's position within its block along an axis. */
        int thread(int axis);

        /** Returns the arguments as they were passed. */
        KernelArguments arguments();

        /** Returns the memory of a buffer argument, which is empty for a null address. */
        HostRegion buffer(int index);

        /**
         * Returns a buffer argument as floats. The view may be shared with other blocks on this core, so use only the
         * methods that take an index.
         *
         * @throws BadArgumentException if the buffer has 2 GiB or more; use {@link #readFloats} then
         * @since 0.2
         */
        default FloatBuffer floats(int index) {
            return whole(index).asFloatBuffer();
        }

        /**
         * Returns a buffer argument as 32-bit integers, on the terms of {@link #floats}.
         *
         * @since 0.2
         */
        default IntBuffer ints(int index) {
            return whole(index).asIntBuffer();
        }

        private ByteBuffer whole(int index) {
            HostRegion region = buffer(index);
            if (region.size() > Integer.MAX_VALUE) {
                throw new BadArgumentException("Argument " + index + " has " + region.size()
                        + " bytes, which is too many for one view. Use readFloats, writeFloats or buffer.");
            }
            return region.window(0, (int) region.size());
        }

        /**
         * Copies floats out of a buffer argument of any size, starting at its element {@code first}.
         *
         * @since 0.2
         */
        default void readFloats(int index, long first, float[] target, int offset, int count) {
            floatWindow(index, first, count).get(target, offset, count);
        }

        /**
         * Copies floats into a buffer argument of any size, starting at its element {@code first}.
         *
         * @since 0.2
         */
        default void writeFloats(int index, long first, float[] source, int offset, int count) {
            floatWindow(index, first, count).put(source, offset, count);
        }

        private FloatBuffer floatWindow(int index, long first, int count) {
            HostRegion region = buffer(index);
            long held = region.size() / Float.BYTES;
            if (first < 0 || count < 0 || first > held - count) {
                throw new BadArgumentException("Argument " + index + " holds " + held + " floats, but the kernel used "
                        + count + " from element " + first + ".");
            }
            return region.window(first * Float.BYTES, Math.multiplyExact(count, Float.BYTES))
                    .asFloatBuffer();
        }

        /**
         * Returns an array of at least this length, whose contents are undefined, for use until the invocation ends. A
         * backend reuses the arrays, so that a block makes no garbage. Ask once for each slot in an invocation.
         *
         * @param slot from 0 to 1023; different slots give different arrays
         * @since 0.2
         */
        default float[] scratchFloats(int slot, int length) {
            return new float[length];
        }

        /**
         * Returns an 8-bit argument.
         *
         * @since 0.2
         */
        default byte byteArgument(int index) {
            return (byte) bits(index, KernelArguments.Kind.INT8);
        }

        /**
         * Returns a 16-bit argument.
         *
         * @since 0.2
         */
        default short shortArgument(int index) {
            return (short) bits(index, KernelArguments.Kind.INT16);
        }

        private long bits(int index, KernelArguments.Kind wanted) {
            if (arguments().kind(index) != wanted) {
                throw new BadArgumentException("Argument " + index + " was read as " + wanted + ", but is "
                        + arguments().kind(index) + ".");
            }
            return arguments().bits(index);
        }

        /**
         * Returns the bytes of a structure argument, read-only and in native order. Use only the methods that take an
         * index.
         *
         * @since 0.2
         */
        default ByteBuffer structureArgument(int index) {
            return arguments().structure(index);
        }

        /** Returns an {@code int} argument. */
        int intArgument(int index);

        /** Returns a {@code long} argument. */
        long longArgument(int index);

        /** Returns a {@code float} argument. */
        float floatArgument(int index);

        /** Returns a {@code double} argument. */
        double doubleArgument(int index);

        /**
         * Makes a device-side assertion. If the condition is false, this ends the thread and records the failure in the
         * {@link AssertionMemory} named by the launch's last two arguments.
         */
        void check(boolean condition, String message);
    }
}
