package io.accelport.spi.internal;

import java.security.AccessController;
import java.security.PrivilegedAction;
import java.util.function.Supplier;

/** Makes daemon threads that inherit nothing from their maker, whose stack or context loader may be a plugin's. */
public final class CoreThreads {
    private CoreThreads() {}

    public static Thread create(String name, Runnable body) {
        return create(() -> new Thread(null, body, name, 0, false));
    }

    /** For a thread of a special class. */
    // Before Java 24 a thread keeps the protection domain, and so the loader, of every class on its maker's stack.
    @SuppressWarnings("removal")
    public static Thread create(Supplier<Thread> constructor) {
        Thread thread = AccessController.doPrivileged((PrivilegedAction<Thread>) constructor::get);
        thread.setDaemon(true);
        thread.setContextClassLoader(CoreThreads.class.getClassLoader());
        return thread;
    }

    public static Thread start(String name, Runnable body) {
        Thread thread = create(name, body);
        thread.start();
        return thread;
    }
}
