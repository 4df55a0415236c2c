package io.accelport.plugin.support;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.accelport.spi.BackendContext;
import io.accelport.spi.BackendUnavailableException;
import java.lang.invoke.MethodHandles;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.JRE;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

@Tag("jdk25")
@EnabledOnOs(OS.LINUX)
@ParameterizedClass
@MethodSource("io.accelport.plugin.support.Probes#bindings")
class SignalGuardTest {
    private static final int SIGALRM = 14;
    private static final int SIGXFSZ = 25;

    private static Path file;

    @Parameter
    Binding binding = Binding.JNA;

    private DriverLibrary library;
    private Driver driver;
    private SignalGuard guard;

    interface Driver {
        long handler_of(int signal);

        int take(int signal);

        int take_on_new_thread(int signal);

        int was_taken_while_loading();

        long os_thread();

        long signal(int signal, long handler);
    }

    @BeforeAll
    static void build(@TempDir Path folder) throws Exception {
        try (var source = Probes.class.getResourceAsStream("/signals.c")) {
            file = Probes.compile(
                    folder.resolve("libsignals.so"), new String(source.readAllBytes(), UTF_8), "-pthread");
        }
    }

    @BeforeEach
    void load() {
        library = Probes.open(file, binding);
        driver = library.bind(MethodHandles.lookup(), Driver.class);
        guard = SignalGuard.of(BackendContext.of(Map.of("binding", binding.name())));
    }

    @AfterEach
    void unload() {
        System.clearProperty("accelport.signals");
        library.close();
    }

    @Test
    void aDriverIsToldOfSuccessButHoldsNoSignalOfTheJvmEvenForAMoment() {
        IntStream.of(1, 2, 3, 4, 7, 8, 11, 12, 13, 15, 25).forEach(signal -> {
            assertThat(guard.call(() -> driver.take(signal))).isZero();
            assertThat(guard.call(() -> driver.take_on_new_thread(signal))).isZero();
            assertThat(guard.call(() -> driver.handler_of(signal))).isEqualTo(driver.handler_of(signal));
        });
    }

    @Test
    void loadingALibraryIsGuarded() {
        assertThat(driver.was_taken_while_loading()).isZero();
    }

    @Test
    void aDriverMayHaveATimerSignal() {
        long before = driver.handler_of(SIGALRM);
        assertThat(guard.call(() -> driver.take(SIGALRM))).isOne();
        driver.signal(SIGALRM, before);
    }

    @Test
    void withoutTheFilterAHandlerIsTakenAndPutBack() {
        long before = driver.handler_of(SIGXFSZ);
        guard.call(() -> 0);
        assertThat(guard.restoreAfter(() -> driver.take(SIGXFSZ)))
                .as("the caller's own thread is not filtered")
                .isOne();
        System.setProperty("accelport.signals", " Restore ");
        assertThat(guard.call(() -> driver.take(SIGXFSZ))).isOne();
        assertThat(driver.handler_of(SIGXFSZ)).isEqualTo(before);
    }

    @Test
    void anUnknownSettingIsRefusedWithTheChoices() {
        System.setProperty("accelport.signals", "off");
        assertThatThrownBy(() -> guard.call(() -> 0))
                .isInstanceOf(BackendUnavailableException.class)
                .hasMessageContainingAll("'off'", "'filter' or 'restore'");
    }

    @Test
    void aFailureReachesTheCallerAndAnInterruptIsKept() {
        RuntimeException failure = new IllegalStateException("from the driver");
        Thread.currentThread().interrupt();
        assertThatThrownBy(() -> guard.call(() -> guard.call(() -> {
                    throw failure;
                })))
                .isSameAs(failure);
        assertThat(Thread.interrupted()).isTrue();
    }

    @Test
    @EnabledForJreRange(min = JRE.JAVA_21)
    void aVirtualThreadKeepsItsOsThreadAndSoItsDevice() throws Exception {
        var threads = (ExecutorService)
                Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
        var moves = IntStream.range(0, 40)
                .mapToObj(i -> threads.submit(() -> {
                    long before = driver.os_thread();
                    guard.call(() -> {
                        LockSupport.parkNanos(1_000_000);
                        return 0;
                    });
                    return driver.os_thread() != before;
                }))
                .toList();
        for (var moved : moves) {
            assertThat(moved.get()).isFalse();
        }
    }
}
