package io.accelport.runtime;

import io.accelport.runtime.internal.driver.DeviceContext;
import io.accelport.spi.BadArgumentException;
import org.jspecify.annotations.Nullable;

/** Each thread's stack of open guards. A thread with none keeps nothing of ours alive. */
final class Guards {
    private static final @Nullable Class<?> VIRTUAL_THREAD = virtualThreadClass();

    // Not static, because each Accelport has a current device of its own.
    @SuppressWarnings("ThreadLocalUsage")
    private final ThreadLocal<@Nullable Frame> innermost = new ThreadLocal<>();

    /** A null stream leaves the device's current one as it is. */
    Guard enter(Device device, DeviceContext context, @Nullable DeviceStream stream) {
        Frame outer = innermost.get();
        if (outer != null && outer.context == context && (stream == null || stream == outer.stream)) {
            return Guard.UNCHANGED;
        }
        context.driver().checkUsable();
        boolean bind = (outer == null || outer.context != context) && !isVirtual(Thread.currentThread());
        long token = bind ? context.driver().bind() : 0;
        Frame frame = new Frame(outer, device, context, stream != null ? stream : currentStream(context), bind, token);
        innermost.set(frame);
        return new Guard(frame);
    }

    @Nullable
    Device currentDevice() {
        Frame frame = innermost.get();
        return frame == null ? null : frame.device;
    }

    @Nullable
    DeviceStream currentStream(DeviceContext context) {
        for (Frame frame = innermost.get(); frame != null; frame = frame.outer) {
            if (frame.context == context) {
                return frame.stream;
            }
        }
        return null;
    }

    private static boolean isVirtual(Thread thread) {
        return VIRTUAL_THREAD != null && VIRTUAL_THREAD.isInstance(thread);
    }

    private static @Nullable Class<?> virtualThreadClass() {
        return Class.forName(Thread.class.getModule(), "java.lang.VirtualThread");
    }

    final class Frame {
        private final Thread thread = Thread.currentThread();
        private final @Nullable Frame outer;
        private final Device device;
        private final DeviceContext context;
        private final @Nullable DeviceStream stream;
        private final boolean bound;
        private final long token;
        private volatile boolean closed;

        private Frame(
                @Nullable Frame outer,
                Device device,
                DeviceContext context,
                @Nullable DeviceStream stream,
                boolean bound,
                long token) {
            this.outer = outer;
            this.device = device;
            this.context = context;
            this.stream = stream;
            this.bound = bound;
            this.token = token;
        }

        void close() {
            if (closed) {
                return;
            }
            if (thread != Thread.currentThread()) {
                throw new BadArgumentException("A guard of " + device + " must be closed by the thread that opened it, "
                        + thread.getName() + ".");
            }
            Frame top = innermost.get();
            if (top == null) {
                return;
            }
            try {
                top.pop();
            } finally {
                close();
            }
        }

        private void pop() {
            closed = true;
            innermost.set(outer);
            if (bound) {
                context.driver().restore(token);
            }
        }
    }
}
