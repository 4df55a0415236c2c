package io.accelport.runtime;

import io.accelport.spi.DeviceId;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/** The latest launches, on all devices. */
final class LaunchRing {
    static final int CAPACITY = 1024;

    private final Deque<LaunchRecord> launches = new ArrayDeque<>();
    private long lastGeneration;

    /** Returns the launch's generation. */
    synchronized long add(String kernel, DeviceId device, long stream, List<StackTraceElement> stack) {
        if (launches.size() == CAPACITY) {
            launches.removeFirst();
        }
        launches.addLast(new LaunchRecord(++lastGeneration, kernel, device, stream, stack));
        return lastGeneration;
    }

    /** Oldest first. */
    synchronized List<LaunchRecord> launches() {
        return List.copyOf(launches);
    }
}
