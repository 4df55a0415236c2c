package io.accelport.vendortests;

import io.accelport.doubles.ModuleImage;
import io.accelport.spi.Backend;
import io.accelport.spi.BackendProvider;
import io.accelport.spi.kernel.KernelImage;
import io.accelport.spi.kernel.Kernels;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** Gives a plugin that ships no self-test image the fake driver's module, so that the rules for kernels can run. */
final class LentSelfTest {
    private LentSelfTest() {}

    static BackendProvider wrap(BackendProvider provider) {
        return changing(BackendProvider.class, provider, "open", backend -> wrap((Backend) backend));
    }

    private static Backend wrap(Backend backend) {
        return changing(
                Backend.class,
                backend,
                "capability",
                answer -> ((Optional<?>) answer)
                        .map(capability -> capability instanceof Kernels kernels ? wrap(kernels) : capability));
    }

    private static Kernels wrap(Kernels kernels) {
        return changing(
                Kernels.class,
                kernels,
                "selfTestImage",
                own -> ((Optional<?>) own).isPresent() ? own : Optional.of(KernelImage.ofBinary(ModuleImage.of())));
    }

    /** Forwards every call, and changes what one method answers. */
    private static <T> T changing(Class<T> type, T target, String name, UnaryOperator<Object> change) {
        return proxy(type, (proxy, method, given) -> {
            Object answer = method.invoke(target, given);
            return method.getName().equals(name) ? change.apply(answer) : answer;
        });
    }

    private static <T> T proxy(Class<T> type, InvocationHandler calls) {
        return type.cast(Proxy.newProxyInstance(
                type.getClassLoader(), new Class<?>[] {type}, (proxy, method, given) -> {
                    try {
                        return calls.invoke(proxy, method, given);
                    } catch (InvocationTargetException e) {
                        throw e.getCause();
                    }
                }));
    }
}
