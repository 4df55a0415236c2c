package io.accelport.runtime;

import static io.accelport.spi.kernel.LaunchShape.grid;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.accelport.spi.Backend;
import io.accelport.spi.BackendProvider;
import io.accelport.spi.BadArgumentException;
import io.accelport.spi.kernel.KernelImage;
import io.accelport.spi.kernel.Kernels;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Other threads close a launch's handles while the host plugin is queueing it. */
class LaunchRaceTest {
    private final AtomicReference<Runnable> duringNextLaunch = new AtomicReference<>();
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final Accelport port = Accelport.open(
            options -> options.onlyGivenProviders().provider(hookedHost()).onLeak(leak -> {}));
    private final Device device = port.device("host:0");

    private DeviceStream stream = device.newStream();
    private KernelModule module = newModule();
    private Kernel kernel = module.kernel("work");
    private DeviceBuffer buffer = stream.allocate(64);

    private KernelModule newModule() {
        return device.loadModule(KernelImage.ofJava(Map.of("work", it -> {})));
    }

    private BackendProvider hookedHost() {
        return hooked(
                BackendProvider.class,
                ServiceLoader.load(BackendProvider.class).stream()
                        .map(ServiceLoader.Provider::get)
                        .filter(provider -> provider.info().type().name().equals("host"))
                        .findFirst()
                        .orElseThrow());
    }

    private <T> T hooked(Class<T> type, T real) {
        return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, (proxy, method, args) -> {
            if (method.getName().equals("launch")) {
                Optional.ofNullable(duringNextLaunch.getAndSet(null)).ifPresent(Runnable::run);
            }
            try {
                Object result = method.invoke(real, args);
                if (method.getName().equals("open")) {
                    return hooked(Backend.class, (Backend) result);
                }
                return method.getName().equals("capability") && args[0] == Kernels.class
                        ? ((Optional<?>) result).map(kernels -> hooked(Kernels.class, (Kernels) kernels))
                        : result;
            } catch (InvocationTargetException e) {
                throw e.getCause();
            }
        }));
    }

    private void elsewhere(Runnable action) {
        CompletableFuture.runAsync(action, threads).join();
    }

    private List<String> held() {
        return port.openHandles().stream().map(OpenHandle::kind).sorted().toList();
    }

    private void closeAll() {
        buffer.close();
        module.close();
        stream.close();
    }

    @AfterEach
    void close() {
        threads.shutdownNow();
        port.close();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void itsHandlesEndOnlyWhenItHasBeenQueuedOrHasFailed(boolean fails) {
        AtomicReference<List<String>> meanwhile = new AtomicReference<>();
        duringNextLaunch.set(() -> {
            elsewhere(this::closeAll);
            meanwhile.set(held());
            if (fails) {
                throw new BadArgumentException("refused");
            }
        });

        if (fails) {
            assertThatThrownBy(() -> stream.launch(kernel, grid(1), buffer)).hasMessage("refused");
        } else {
            stream.launch(kernel, grid(1), buffer.slice(8, 8));
        }

        assertThat(meanwhile.get()).containsExactly("buffer", "module", "stream");
        assertThat(held()).isEmpty();
    }

    @Test
    void handlesThatItDoesNotUseEndAtOnce() {
        DeviceBuffer otherBuffer = stream.allocate(64);
        KernelModule otherModule = newModule();
        AtomicReference<List<String>> meanwhile = new AtomicReference<>();
        duringNextLaunch.set(() -> {
            elsewhere(otherBuffer::close);
            elsewhere(otherModule::close);
            meanwhile.set(held());
        });

        stream.launch(kernel, grid(1), buffer);

        assertThat(meanwhile.get()).containsExactly("buffer", "module", "stream");
    }

    @Test
    void aSecondLaunchOnTheStreamHoldsThemAfterTheFirstHasReturned() {
        CompletableFuture<Void> inSecond = new CompletableFuture<>();
        CompletableFuture<Void> mayReturn = new CompletableFuture<>();
        AtomicReference<CompletableFuture<Void>> second = new AtomicReference<>();
        duringNextLaunch.set(() -> {
            duringNextLaunch.set(() -> {
                inSecond.complete(null);
                mayReturn.join();
            });
            second.set(CompletableFuture.runAsync(() -> stream.launch(kernel, grid(1), buffer), threads));
            inSecond.join();
            elsewhere(this::closeAll);
        });

        stream.launch(kernel, grid(1), buffer);
        List<String> between = held();
        mayReturn.complete(null);
        second.get().join();

        assertThat(between).containsExactly("buffer", "module", "stream");
        assertThat(held()).isEmpty();
    }

    @Test
    void aLaunchThatRacesWithTheClosesIsRefusedOrHasEveryHandle() throws Exception {
        CyclicBarrier start = new CyclicBarrier(2);
        for (int round = 0; round < 500; round++) {
            Future<?> closer = threads.submit(() -> {
                start.await();
                closeAll();
                return null;
            });
            start.await();
            assertThatThrownBy(() -> {
                        while (true) {
                            duringNextLaunch.set(
                                    () -> assertThat(held()).containsExactly("buffer", "module", "stream"));
                            stream.launch(kernel, grid(1), buffer);
                        }
                    })
                    .isInstanceOf(BadArgumentException.class)
                    .hasMessageContaining("has been closed");
            closer.get();
            assertThat(held()).isEmpty();

            stream = device.newStream();
            module = newModule();
            kernel = module.kernel("work");
            buffer = stream.allocate(64);
        }
    }
}
