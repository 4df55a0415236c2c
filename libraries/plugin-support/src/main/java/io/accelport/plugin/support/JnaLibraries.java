package io.accelport.plugin.support;

import static java.lang.invoke.MethodType.methodType;

import com.sun.jna.NativeLibrary;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandleProxies;
import java.lang.invoke.MethodHandles;
import java.security.PrivilegedAction;
import java.util.Map;
import javax.security.auth.Subject;
import org.jspecify.annotations.Nullable;

/**
 * Opens JNA's libraries, which may start its cleaner thread. That thread inherits the context class loader and, before
 * Java 24, the protection domain of every class on the stack up to the nearest privileged call. It outlives an
 * application that shares JNA with others, so neither may be the application's, and this module may be part of one.
 */
final class JnaLibraries {
    private static final int FIRST_JAVA_WITHOUT_INHERITED_DOMAINS = 24;

    private JnaLibraries() {}

    /** Opens the library of a name, or with none the process itself. */
    static NativeLibrary open(@Nullable String name, Map<String, Object> options) {
        Thread thread = Thread.currentThread();
        ClassLoader context = thread.getContextClassLoader();
        thread.setContextClassLoader(NativeLibrary.class.getClassLoader());
        try {
            return Runtime.version().feature() >= FIRST_JAVA_WITHOUT_INHERITED_DOMAINS
                    ? NativeLibrary.getInstance(name, options)
                    : openWithoutOwnFrames(name, options);
        } finally {
            thread.setContextClassLoader(context);
        }
    }

    /** A privileged call counts its own caller and its action, so the JDK supplies both. */
    @SuppressWarnings("removal") // Not reached on the releases that no longer need it.
    private static NativeLibrary openWithoutOwnFrames(@Nullable String name, Map<String, Object> options) {
        try {
            MethodHandle open = MethodHandles.lookup()
                    .findStatic(
                            NativeLibrary.class,
                            "getInstance",
                            methodType(NativeLibrary.class, String.class, Map.class));
            PrivilegedAction<?> action = MethodHandleProxies.asInterfaceInstance(
                    PrivilegedAction.class, MethodHandles.insertArguments(open, 0, name, options));
            return (NativeLibrary) Subject.doAsPrivileged(null, action, null);
        } catch (ReflectiveOperationException e) {
            throw ForeignLinker.failure(e);
        }
    }
}
