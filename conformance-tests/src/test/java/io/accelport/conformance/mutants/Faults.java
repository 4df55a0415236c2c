package io.accelport.conformance.mutants;

import io.accelport.spi.Backend;
import io.accelport.spi.BackendProvider;
import java.lang.reflect.Proxy;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Function;

/** Changes to a plugin, by the name of the SPI's method. They reach every part and capability of its backends. */
final class Faults {
    private final Map<String, Function<Call, Object>> byMethod = new HashMap<>();
    private final AtomicInteger opened = new AtomicInteger();

    /** Takes one name, or several with spaces between them. */
    Faults replace(String methods, Function<Call, Object> fault) {
        for (String method : methods.split(" ", -1)) {
            byMethod.put(method, fault);
        }
        return this;
    }

    /** Replaces methods that return nothing. */
    Faults instead(String methods, Consumer<Call> fault) {
        return replace(methods, call -> {
            fault.accept(call);
            return null;
        });
    }

    Faults before(String methods, Consumer<Call> fault) {
        return replace(methods, call -> {
            fault.accept(call);
            return call.proceed();
        });
    }

    Faults ignore(String methods) {
        return instead(methods, call -> {});
    }

    /** Makes methods report every failure as another. */
    Faults misreport(String methods, Function<String, RuntimeException> wrongKind) {
        return replace(methods, call -> {
            try {
                return call.proceed();
            } catch (RuntimeException e) {
                throw wrongKind.apply(e.getMessage());
            }
        });
    }

    BackendProvider applyTo(BackendProvider provider) {
        return (BackendProvider) wrap(BackendProvider.class, provider, null, 0);
    }

    private Object wrap(Class<?> type, Object target, Backend sound, int generation) {
        return Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, (proxy, method, arguments) -> {
            Object result = byMethod.getOrDefault(method.getName(), Call::proceed)
                    .apply(new Call(target, method, arguments, sound, generation));
            Class<?> returned = method.getReturnType();
            if (returned == Backend.class) {
                return wrap(returned, result, (Backend) result, opened.getAndIncrement());
            }
            if (method.getName().equals("capability")) {
                Class<?> asked = (Class<?>) arguments[0];
                return ((Optional<?>) result).map(it -> asked.isInstance(it) ? wrap(asked, it, sound, generation) : it);
            }
            boolean part = returned.isInterface() && returned.getPackageName().equals(Backend.class.getPackageName());
            return part ? wrap(returned, result, sound, generation) : result;
        });
    }
}
