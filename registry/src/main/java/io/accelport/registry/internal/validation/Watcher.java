package io.accelport.registry.internal.validation;

import io.accelport.spi.AccelportException;
import io.accelport.spi.Backend;
import io.accelport.spi.DeviceGuardProvider;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.Arrays;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Stands between the core and every part and capability of a backend. It works by reflection, so a method that the SPI
 * gains, or a vendor's own capability, is passed on and logged with no change here.
 */
record Watcher(CallLog callLog, Checks checks, @Nullable ReadBack readBack) {
    <T> T watch(Class<T> type, Object target) {
        return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, (proxy, method, args) -> {
            if (method.getDeclaringClass() == Object.class) {
                return method.getName().equals("equals") ? proxy == args[0] : method.invoke(target, args);
            }
            Call call = Call.of(method, args);
            Object result = type == DeviceGuardProvider.class ? aroundBinding(target, call) : logged(target, call);
            return type == Backend.class && result != null ? fromBackend(call, result) : result;
        }));
    }

    private Object fromBackend(Call call, Object result) {
        if (call.name().equals("driver")) {
            return result + " (validated)";
        }
        if (call.name().equals("capability")) {
            Class<?> type = (Class<?>) call.arguments().get(0);
            return ((Optional<?>) result).map(capability -> canWatch(type) ? watch(type, capability) : capability);
        }
        return canWatch(call.method().getReturnType()) && isOfSpi(call.method().getReturnType())
                ? watch(call.method().getReturnType(), result)
                : result;
    }

    private static boolean canWatch(Class<?> type) {
        return type.isInterface()
                && !type.isSealed()
                && isReachable(type)
                && Arrays.stream(type.getMethods()).allMatch(it -> isReachable(it.getDeclaringClass()));
    }

    private static boolean isReachable(Class<?> type) {
        return Modifier.isPublic(type.getModifiers())
                && type.getModule().isExported(type.getPackageName(), Watcher.class.getModule());
    }

    private static boolean isOfSpi(Class<?> type) {
        return (type.getPackageName() + ".").startsWith(Backend.class.getPackageName() + ".");
    }

    private @Nullable Object aroundBinding(Object target, Call call) throws Throwable {
        boolean ends = call.name().equals("restore");
        if (call.name().equals("bind")) {
            callLog.bindingStarts();
        }
        try {
            return logged(target, call);
        } catch (Throwable e) {
            ends |= call.name().equals("bind");
            throw e;
        } finally {
            if (ends) {
                callLog.bindingEnds();
            }
        }
    }

    /** The first line comes before the call, so that a log that ends in a crash or a hang names it. */
    private @Nullable Object logged(Object target, Call call) throws Throwable {
        callLog.note(() -> "> " + call);
        long start = System.nanoTime();
        try {
            Object result = isOfSpi(call.method().getDeclaringClass()) ? checked(target, call) : invoke(target, call);
            String shown = call.method().getReturnType() == void.class ? "" : " = ";
            callLog.note(() -> "< " + call.name() + shown + (shown.isEmpty() ? "" : Call.show(result)) + since(start));
            return result;
        } catch (Throwable e) {
            callLog.note(() -> "< " + call.name() + " threw " + Call.show(e) + since(start));
            throw e;
        }
    }

    private static String since(long start) {
        return " (" + (System.nanoTime() - start) / 1000 + " us)";
    }

    private @Nullable Object checked(Object target, Call call) throws Throwable {
        Object result;
        try (Checks.Probe probe = checks.before(call)) {
            result = invokeWithKnownFailures(target, call);
            probe.check();
        }
        Method method = call.method();
        if (result != null) {
            checks.ofAnswer(call, result);
        } else if (method.getReturnType() != void.class) {
            throw callLog.breach("the SPI", call, "returned null", null);
        } else if (readBack != null) {
            readBack.check(call);
        }
        return result;
    }

    private @Nullable Object invokeWithKnownFailures(Object target, Call call) throws Throwable {
        try {
            return invoke(target, call);
        } catch (Exception e) {
            if (e instanceof AccelportException && isOfSpi(e.getClass())) {
                throw e;
            }
            throw callLog.breach("the SPI", call, "threw " + e + ", which is not one of the SPI's exceptions", e);
        }
    }

    private static @Nullable Object invoke(Object target, Call call) throws Throwable {
        try {
            return call.method().invoke(target, call.arguments().toArray());
        } catch (InvocationTargetException e) {
            throw e.getTargetException();
        }
    }
}
