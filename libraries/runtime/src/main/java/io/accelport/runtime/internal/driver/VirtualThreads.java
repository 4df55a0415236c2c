package io.accelport.runtime.internal.driver;

import org.jspecify.annotations.Nullable;

/** Tells virtual threads apart, which Java 17 has no method for. */
public final class VirtualThreads {
    private static final @Nullable Class<?> TYPE = findType();

    private VirtualThreads() {}

    private static @Nullable Class<?> findType() {
        return Class.forName(Thread.class.getModule(), "java.lang.VirtualThread");
    }

    public static boolean isCurrent() {
        return Thread.currentThread().getClass() == TYPE;
    }
}
