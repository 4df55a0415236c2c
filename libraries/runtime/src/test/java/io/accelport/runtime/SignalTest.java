package io.accelport.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.AdditionalAnswers.delegatesTo;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.Mockito.doReturn;
import static org.mockito.Mockito.mock;

import io.accelport.spi.AllocatorHooks;
import io.accelport.spi.Backend;
import io.accelport.spi.BackendContext;
import io.accelport.spi.BackendProvider;
import io.accelport.spi.StreamProvider;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.mockito.stubbing.Answer;

/** The simulator, as a plugin whose signals the test sends, and which asks for pinned memory. */
class SignalTest extends SimulatedTest {
    private final List<Runnable> signals = new CopyOnWriteArrayList<>();
    private final AtomicInteger pollsByTheTest = new AtomicInteger();
    private DeviceStream stream;
    private boolean signalsAtOnce;

    @BeforeEach
    void openWithSignals() {
        sim = simulator(model -> model);
        Backend real = sim.provider().open(BackendContext.of(Map.of()));
        Thread test = Thread.currentThread();
        Answer<Object> simulated = delegatesTo(real.streams());
        StreamProvider streams = mock(StreamProvider.class, call -> {
            String name = call.getMethod().getName();
            pollsByTheTest.addAndGet(name.equals("isFinished") && Thread.currentThread() == test ? 1 : 0);
            if (signalsAtOnce && name.equals("signalWhenFinished")) {
                call.<Runnable>getArgument(2).run();
            }
            return name.equals("signalWhenFinished") ? signals.add(call.getArgument(2)) : simulated.answer(call);
        });
        AllocatorHooks memory = mock(AllocatorHooks.class, delegatesTo(real.memory()));
        doReturn(true).when(memory).needsPinnedMemory();
        Backend backend = mock(Backend.class, delegatesTo(real));
        doReturn(streams).when(backend).streams();
        doReturn(memory).when(backend).memory();
        BackendProvider provider = mock(BackendProvider.class, delegatesTo(sim.provider()));
        doReturn(backend).when(provider).open(any());
        openEmpty(options -> options.provider(provider));
        device = port.device("sim:0");
        stream = pausedStream();
        stream.fill(stream.allocate(1), (byte) 1);
        signals.clear();
    }

    @Test
    void aSignalThatIsEarlyOrRepeatedCompletesNothing() {
        CompletableFuture<Void> future = stream.completion();
        signals.get(0).run();
        signals.get(0).run();
        device.newStream().synchronize();
        assertThat(future).isNotDone();

        sim.resumeAll();
        future.join();
    }

    @Test
    void aSignalThatComesAtOnceCompletesNoUnfinishedWork() {
        signalsAtOnce = true;
        CompletableFuture<Void> future = stream.completion();
        assertThat(future).isNotDone();

        sim.resumeAll();
        future.join();
    }

    @Test
    void aFutureForFinishedWorkIsDoneButRunsStagesElsewhereUntilThatIsSeen() {
        signalsAtOnce = true;
        sim.resumeAll();
        stream.synchronize();
        CompletableFuture<Void> future = stream.completion();

        assertThat(future.thenApply(nothing -> Thread.currentThread()).join()).isNotSameAs(Thread.currentThread());
        assertThat(future.isDone()).isTrue();
        assertThat(future.thenApply(nothing -> Thread.currentThread())).isCompletedWithValue(Thread.currentThread());
    }

    @Test
    void aSignalThatNeverComesOnlyDelays() {
        CompletableFuture<Void> future = stream.completion();
        assertThat(signals).hasSize(1);
        sim.resumeAll();
        future.join();
    }

    @Test
    void cancelledFuturesLeaveABoundedNumberOfSignalsWithAStalledDriver() {
        for (int i = 0; i < 600; i++) {
            stream.completion().cancel(false);
        }
        assertThat(signals).hasSize(256);

        signals.forEach(Runnable::run);
        var unused = stream.completion();
        assertThat(signals).hasSize(257);
    }

    @Test
    void aWaitPollsNoStagedDownloadOfAnUnrelatedStream() {
        stream.copy(stream.allocate(8), ByteBuffer.allocateDirect(8));
        DeviceStream other = device.newStream();
        pollsByTheTest.set(0);

        other.synchronize();
        assertThat(other.isIdle()).isTrue();
        assertThat(pollsByTheTest).hasValue(0);
    }
}
