package io.accelport.plugin.support.backend;

import static java.lang.invoke.MethodType.methodType;

import com.sun.jna.Callback;
import com.sun.jna.CallbackReference;
import com.sun.jna.CallbackThreadInitializer;
import com.sun.jna.Native;
import com.sun.jna.Pointer;
import io.accelport.plugin.support.Binding;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Array;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongPredicate;

/**
 * The C functions with which a driver runs a signal. They are never freed, because a driver may call them after its plugin
 * has gone, and they name no plugin's class.
 *
 * @since 0.2
 */
public final class DriverCallback {
    private static final Map<Long, Runnable> SIGNALS = new ConcurrentHashMap<>();
    private static final AtomicLong LAST_TOKEN = new AtomicLong();

    private DriverCallback() {}

    /** Returns the address of {@code void f(void* event, int status, void* token)}. */
    public static long address(Binding binding) {
        return binding == Binding.JNA ? Jna.ADDRESS : Foreign.ADDRESS;
    }

    /** Returns the address of {@code void f(void* token)}. */
    public static long hostFunction(Binding binding) {
        return binding == Binding.JNA ? Jna.HOST_FUNCTION : Foreign.HOST_FUNCTION;
    }

    /** Drops the signal of a token that the driver will never pass back. */
    public static void forget(long token) {
        SIGNALS.remove(token);
    }

    /**
     * Has a driver call hand a function a token, for which it then runs the signal once.
     *
     * @param install takes the token, and tells whether the driver accepted it, which is also the result
     */
    public static boolean register(Runnable signal, LongPredicate install) {
        long token = LAST_TOKEN.incrementAndGet();
        SIGNALS.put(token, signal);
        boolean installed = false;
        try {
            installed = install.test(token);
            return installed;
        } finally {
            if (!installed) {
                SIGNALS.remove(token);
            }
        }
    }

    /** The function as JNA sees it, which has to be public. */
    public interface Shape extends Callback {
        /** Is called by the driver. */
        void invoke(long event, int status, long token);
    }

    /** The host function as JNA sees it. */
    public interface HostShape extends Callback {
        /** Is called by the driver. */
        void invoke(long token);
    }

    private static final class Jna {
        static final Shape FUNCTION = (event, status, token) -> run(token);
        static final HostShape HOST = Jna::run;
        static final long ADDRESS = addressOf(FUNCTION);
        static final long HOST_FUNCTION = addressOf(HOST);

        private static long addressOf(Callback function) {
            // Attaching the driver's thread anew for each call would take longer than the wait that this saves.
            Native.setCallbackThreadInitializer(
                    function, new CallbackThreadInitializer(true, false, "driver-callback"));
            return Pointer.nativeValue(CallbackReference.getFunctionPointer(function));
        }

        private static void run(long token) {
            Runnable signal = SIGNALS.remove(token);
            if (signal != null) {
                signal.run();
            }
        }
    }

    private static final class Foreign {
        static final long ADDRESS;
        static final long HOST_FUNCTION;

        static {
            try {
                MethodHandle run = runSignal();
                ADDRESS = upcall(MethodHandles.dropArguments(run, 0, long.class, int.class));
                HOST_FUNCTION = upcall(run);
            } catch (ReflectiveOperationException e) {
                throw new LinkageError("Cannot make a function for drivers to call.", e);
            }
        }

        /** Made of the JDK's methods alone, so that it keeps no class loader alive. What it threw would end the JVM. */
        private static MethodHandle runSignal() throws ReflectiveOperationException {
            MethodHandles.Lookup lookup = MethodHandles.publicLookup();
            MethodHandle take = lookup.findVirtual(Map.class, "remove", methodType(Object.class, Object.class))
                    .bindTo(SIGNALS)
                    .asType(methodType(Runnable.class, long.class));
            return MethodHandles.catchException(
                    MethodHandles.filterReturnValue(
                            take, lookup.findVirtual(Runnable.class, "run", methodType(void.class))),
                    Throwable.class,
                    MethodHandles.empty(methodType(void.class, Throwable.class)));
        }

        private static long upcall(MethodHandle target) throws ReflectiveOperationException {
            Class<?> layouts = type("MemoryLayout").arrayType();
            Object parameters =
                    Array.newInstance(type("MemoryLayout"), target.type().parameterCount());
            for (int i = 0; i < target.type().parameterCount(); i++) {
                String name = target.type().parameterType(i) == int.class ? "JAVA_INT" : "JAVA_LONG";
                Array.set(parameters, i, type("ValueLayout").getField(name).get(null));
            }
            Class<?> descriptor = type("FunctionDescriptor");
            Class<?> option = type("Linker$Option");
            Object stub = type("Linker")
                    .getMethod("upcallStub", MethodHandle.class, descriptor, type("Arena"), option.arrayType())
                    .invoke(
                            type("Linker").getMethod("nativeLinker").invoke(null),
                            target,
                            descriptor.getMethod("ofVoid", layouts).invoke(null, parameters),
                            type("Arena").getMethod("global").invoke(null),
                            Array.newInstance(option, 0));
            return (Long) Objects.requireNonNull(
                    type("MemorySegment").getMethod("address").invoke(stub));
        }

        private static Class<?> type(String name) throws ClassNotFoundException {
            return Class.forName("java.lang.foreign." + name);
        }
    }
}
