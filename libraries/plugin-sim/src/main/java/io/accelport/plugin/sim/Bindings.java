package io.accelport.plugin.sim;

import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;

/**
 * The current device of each OS thread. As in a real driver, a virtual thread sees the binding of whichever carrier it
 * is on. Nothing here can park, since that would itself move a virtual thread.
 */
final class Bindings {
    static final int NONE = -1;

    @SuppressWarnings("ThreadLocalUsage") // Each simulator is a driver of its own.
    private final ThreadLocal<Integer> platformThreads = new ThreadLocal<>();

    private final Map<String, Integer> carriers = new ConcurrentSkipListMap<>();

    static boolean onVirtualThread() {
        return Thread.currentThread().getClass().getName().equals("java.lang.VirtualThread");
    }

    int current() {
        Integer device = onVirtualThread() ? carriers.get(carrier()) : platformThreads.get();
        return device == null ? NONE : device;
    }

    void set(int device) {
        if (onVirtualThread()) {
            carriers.put(carrier(), device);
        } else {
            platformThreads.set(device);
        }
    }

    /** The JDK names a carrier only in text such as "VirtualThread[#21]/runnable@ForkJoinPool-1-worker-1". */
    private static String carrier() {
        String description = Thread.currentThread().toString();
        return description.substring(description.lastIndexOf('@') + 1);
    }
}
