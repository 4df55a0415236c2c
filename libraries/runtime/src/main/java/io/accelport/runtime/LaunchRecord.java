package io.accelport.runtime;

import io.accelport.spi.DeviceId;
import java.util.List;

/** One launch that was made while {@link DeviceAssertions} were on. Immutable. */
public final class LaunchRecord {
    private final long generation;
    private final String kernel;
    private final DeviceId device;
    private final long stream;
    private final List<StackTraceElement> stack;

    LaunchRecord(long generation, String kernel, DeviceId device, long stream, List<StackTraceElement> stack) {
        this.generation = generation;
        this.kernel = kernel;
        this.device = device;
        this.stream = stream;
        this.stack = stack;
    }

    /** Returns its number among all recorded launches, from 1. */
    public long generation() {
        return generation;
    }

    /** Returns the kernel's name. */
    public String kernel() {
        return kernel;
    }

    /** Returns the device. */
    public DeviceId device() {
        return device;
    }

    /** Returns the stream's {@linkplain DeviceStream#nativeHandle native handle}. */
    public long stream() {
        return stream;
    }

    /** Returns the file, method and line of the code that launched it. */
    public StackTraceElement site() {
        return stack.isEmpty() ? new StackTraceElement("unknown", "unknown", null, -1) : stack.get(0);
    }

    /** Returns the stack from the {@link #site} outwards, which is the site alone unless stacks were asked for. */
    public List<StackTraceElement> stack() {
        return stack;
    }

    @Override
    public String toString() {
        return "launch " + generation + " of " + kernel + " on stream 0x" + Long.toHexString(stream) + " of " + device
                + ", at " + site();
    }
}
