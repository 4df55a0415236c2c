package io.accelport.plugin.host;

import io.accelport.spi.BadArgumentException;
import io.accelport.spi.kernel.JavaKernel;
import io.accelport.spi.kernel.LaunchShape;
import java.nio.BufferOverflowException;
import java.nio.BufferUnderflowException;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.function.Consumer;

/** A queued kernel. The stream's thread and any spare cores take batches of its blocks until none is left. */
final class Launch extends Work {
    static final double MOST_BLOCKS = 0x1p60;

    /** Enough to even out blocks of unequal cost, and few enough that taking one costs nothing. */
    private static final int BATCHES_PER_CORE = 16;

    private static final int FRAMES_REPORTED = 5;

    record Call(int device, String name, JavaKernel code, LaunchShape shape, ArgumentValues arguments) {}

    private final Machine machine;
    private final Workers workers;
    private final HostAssertions assertions;
    private final Call call;
    private final long blocks;
    private final long batch;
    private final AtomicLong nextBlock = new AtomicLong();
    private final AtomicLong blocksDone = new AtomicLong();
    private final AtomicBoolean failed = new AtomicBoolean();
    private final AtomicLongArray completion = Progress.create();
    private final Runnable share = this::runBatches;

    Launch(Machine machine, Workers workers, HostAssertions assertions, Call call) {
        this.machine = machine;
        this.workers = workers;
        this.assertions = assertions;
        this.call = call;
        blocks = (long) call.shape().gridX()
                * call.shape().gridY()
                * call.shape().gridZ();
        batch = Math.max(1, blocks / ((long) workers.cores() * BATCHES_PER_CORE));
    }

    @Override
    boolean isBrief() {
        return false;
    }

    @Override
    void run() {
        try {
            for (int helper = 1; helper < Math.min(workers.cores(), blocks); helper++) {
                workers.help(share);
            }
        } catch (OutOfMemoryError noMoreThreads) {
            // This thread can run every block by itself.
        }
        runBatches();
        if (blocks > 1) {
            workers.withdraw(share);
        }
        Progress.await(completion, 1);
    }

    private void runBatches() {
        KernelThread thread = null;
        for (long first = nextBlock.getAndAdd(batch); first < blocks; first = nextBlock.getAndAdd(batch)) {
            long end = Math.min(first + batch, blocks);
            try {
                if (thread == null) {
                    thread = new KernelThread(call, assertions, workers);
                }
                for (long block = first; block < end && !failed.get() && !machine.isLost(call.device()); block++) {
                    thread.runBlock(block);
                }
            } catch (Throwable e) {
                fail(e);
            } finally {
                if (blocksDone.addAndGet(end - first) == blocks) {
                    Progress.finish(completion, 1);
                }
            }
        }
    }

    private void fail(Throwable failure) {
        Optional<Consumer<String>> listener = call.arguments().failureListener();
        if (listener.isEmpty() || !isAboutAnArgument(failure)) {
            machine.fail(call.device(), describe(failure));
        } else if (!failed.getAndSet(true)) {
            listener.get().accept(describe(failure));
        }
    }

    /** A view of a buffer that is too short throws the last three. An array of the kernel's own throws a subclass. */
    private static boolean isAboutAnArgument(Throwable failure) {
        return failure instanceof BadArgumentException
                || failure.getClass() == IndexOutOfBoundsException.class
                || failure instanceof BufferOverflowException
                || failure instanceof BufferUnderflowException;
    }

    private String describe(Throwable failure) {
        StringBuilder text = new StringBuilder("kernel '")
                .append(call.name())
                .append("' threw ")
                .append(failure);
        StackTraceElement[] frames = failure.getStackTrace();
        int reported = 0;
        for (int i = 0; i < frames.length && reported < FRAMES_REPORTED; i++) {
            String type = frames[i].getClassName();
            boolean isPlumbing = type.startsWith("java.")
                    || type.startsWith("jdk.")
                    || type.startsWith("io.accelport.spi.")
                    || type.equals(KernelThread.class.getName())
                    || type.equals(ArgumentValues.class.getName());
            if (!isPlumbing) {
                text.append(reported++ == 0 ? " at " : ", from ").append(frames[i]);
            }
        }
        return text.toString();
    }
}
