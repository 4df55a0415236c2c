package io.accelport.spi.kernel;

import io.accelport.spi.HostRegion;

/**
 * A kernel for a backend that runs on the host. It runs on the backend's own threads and, like any kernel, must not call
 * Accelport. An exception that escapes it loses the device.
 */
@FunctionalInterface
public interface JavaKernel {
    /** Does the work of one thread of the launch. Threads run in no set order. */
    void run(Invocation invocation);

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
