package io.accelport.system.transport;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.accelport.doubles.DriverDouble;
import io.accelport.doubles.Vendor;
import io.accelport.runtime.Accelport;
import io.accelport.runtime.DeviceBuffer;
import io.accelport.runtime.DeviceStream;
import io.accelport.spi.ElementType;
import io.accelport.spi.collective.Reduction;
import io.accelport.transport.Tensor;
import io.accelport.transport.TransportException;
import io.accelport.transport.TransportException.Reason;
import io.accelport.transport.collective.Communicator;
import io.accelport.transport.collective.CommunicatorOptions;
import io.accelport.transport.collective.Rendezvous;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Rank 1 is alive and does not take part. The fake libraries would wait an hour for it on the host, as the real ones do
 * in a join and in the first call with a peer, so a test that ends shows that nothing waited behind them.
 */
@Timeout(value = 2, unit = TimeUnit.MINUTES, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
@Tag("slow")
class StalledRankTest {
    private static final Duration BRIEF = Duration.ofMillis(500);
    private static final Duration AN_HOUR = Duration.ofHours(1);
    private static final String WAITS = "waits for a peer";

    @TempDir
    Path folder;

    private final List<Rank> ranks = new ArrayList<>();

    /** Each has a driver of its own, as a process would. */
    private final class Rank {
        final int number = ranks.size();
        final DriverDouble driver;
        final Accelport port;
        final DeviceStream stream;
        final DeviceBuffer buffer;
        final Tensor tensor;
        Communicator communicator;

        Rank(Vendor vendor, String... absent) {
            driver = DriverDouble.builder(vendor)
                    .set("join_millis", AN_HOUR.toMillis())
                    .without(absent)
                    .build();
            port = Accelport.open(options -> options.backendOption(
                    vendor.type(), "library", driver.library().toString()));
            stream = port.device(vendor.type() + ":0").defaultStream();
            buffer = stream.allocate(4);
            tensor = Tensor.of(buffer, ElementType.FLOAT32, 1);
            ranks.add(this);
        }

        Communicator join(Consumer<CommunicatorOptions> options) {
            communicator =
                    Communicator.join(port, stream.device(), "job", 2, number, Rendezvous.inFolder(folder), options);
            assertThat(communicator.usesVendorLibrary()).isTrue();
            return communicator;
        }

        CompletableFuture<Throwable> blockInSend() {
            CompletableFuture<Throwable> failure =
                    aside(() -> catchThrowable(() -> communicator.send(stream, tensor, 1)));
            await(() -> driver.calls(WAITS) > 0);
            return failure;
        }

        void assertHoldsNoCommunicator() {
            await(() -> !driver.leaks().containsKey("communicator"));
        }
    }

    /** Returns rank 0. */
    private Rank joined(Vendor vendor, Duration timeout, String... absent) {
        Rank first = new Rank(vendor, absent);
        Rank second = new Rank(vendor, absent);
        CompletableFuture<Communicator> other = aside(() -> second.join(options -> {}));
        first.join(options -> options.operationTimeout(timeout));
        other.join();
        return first;
    }

    @AfterEach
    void theDriversHoldNothing() {
        ranks.stream().filter(rank -> rank.communicator != null).forEach(rank -> rank.communicator.close());
        for (Rank rank : ranks) {
            try (DriverDouble driver = rank.driver) {
                rank.buffer.close();
                rank.port.close();
                driver.assertClean();
            }
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"CUDA", "HIP"})
    void aFirstCallTimesOutAndItsCommunicatorIsAborted(Vendor vendor) {
        Rank rank = joined(vendor, BRIEF);
        assertFails(rank.blockInSend().join(), Reason.TIMEOUT, "send");
        rank.assertHoldsNoCommunicator();
        rank.stream.synchronize();
    }

    @Test
    void soDoesOneInAReleaseThatHasOnlyBlockingCommunicators() {
        Rank rank = joined(Vendor.HIP, BRIEF, "ncclCommInitRankConfig");
        assertFails(rank.blockInSend().join(), Reason.TIMEOUT, "send");
        rank.assertHoldsNoCommunicator();
    }

    @Test
    void hcclCannotEndItsCallSoTheCallerLeavesItAndTheBufferStaysUntilItReturns() {
        Rank rank = joined(Vendor.NPU, BRIEF);
        Rank stalled = ranks.get(1);
        // Rank 1 would otherwise notice the failure and leave, which ends the call.
        stalled.driver.set("releases_stall", 1);
        assertFails(rank.blockInSend().join(), Reason.TIMEOUT, "send");
        rank.communicator.close();
        rank.buffer.close();
        assertThat(rank.port.openHandles()).hasSize(2);

        stalled.driver.set("releases_stall", 0);
        await(() -> rank.port.openHandles().isEmpty());
    }

    @Test
    void closingFromAnotherThreadEndsABlockedCall() {
        Rank rank = joined(Vendor.CUDA, AN_HOUR);
        CompletableFuture<Throwable> failure = rank.blockInSend();
        rank.communicator.close();
        assertFails(failure.join(), Reason.CLOSED, "closed during a call");
        rank.assertHoldsNoCommunicator();
    }

    @Test
    void anInterruptEndsABlockedCall() {
        Rank rank = joined(Vendor.CUDA, AN_HOUR);
        Thread.currentThread().interrupt();
        Throwable failure = catchThrowable(() -> rank.communicator.send(rank.stream, rank.tensor, 1));
        assertThat(Thread.interrupted()).isTrue();
        assertFails(failure, Reason.CLOSED, "Interrupted");
    }

    @Test
    void closingAccelportEndsABlockedCall() {
        Rank rank = joined(Vendor.CUDA, AN_HOUR);
        CompletableFuture<Throwable> failure = rank.blockInSend();
        rank.port.close();
        assertThat(failure.join()).isNotNull();
    }

    @Test
    void closingAccelportAbortsWorkThatWaitsOnTheDeviceBeforeItWaitsForThatOrForAnyCaller() {
        Rank rank = withWorkThatWaitsOnTheDevice(AN_HOUR);
        long waits = rank.driver.calls("cuStreamSynchronize");
        CompletableFuture<Throwable> waiter = aside(() -> catchThrowable(rank.stream::synchronize));
        await(() -> rank.driver.calls("cuStreamSynchronize") > waits);

        rank.port.close();

        waiter.join();
        assertThat(rank.driver.calls("ncclCommAbort")).isOne();
        assertThat(rank.driver.calls("ncclCommDestroy")).isZero();
    }

    @Test
    void closingTimesOutOnWorkThatWaitsOnTheDevice() {
        Rank rank = withWorkThatWaitsOnTheDevice(Duration.ofSeconds(1));
        assertFails(catchThrowable(rank.communicator::close), Reason.TIMEOUT, "leave");
        rank.stream.synchronize();
    }

    private Rank withWorkThatWaitsOnTheDevice(Duration timeout) {
        Rank rank = joined(Vendor.CUDA, timeout);
        Rank other = ranks.get(1);
        CompletableFuture<Boolean> connected = aside(() -> {
            other.communicator.barrier(other.stream);
            return true;
        });
        rank.communicator.barrier(rank.stream);
        connected.join();
        rank.communicator.allReduce(rank.stream, rank.tensor, rank.tensor, Reduction.SUM);
        return rank;
    }

    @Test
    void closingTimesOutWhereTheLibraryWaitsForTheOtherRanksToLeave() {
        Rank rank = joined(Vendor.CUDA, BRIEF);
        rank.driver.set("leaving_waits", 1);
        assertFails(catchThrowable(rank.communicator::close), Reason.TIMEOUT, "leave");
        rank.assertHoldsNoCommunicator();
    }

    @Test
    void ranksThatLeaveTogetherFinalizeAndAbortNothing() {
        Rank rank = joined(Vendor.CUDA, AN_HOUR);
        ranks.forEach(each -> each.driver.set("leaving_waits", 1));
        CompletableFuture<Throwable> other = aside(() -> catchThrowable(ranks.get(1).communicator::close));
        rank.communicator.close();
        assertThat(other.join()).isNull();
        assertThat(ranks).allSatisfy(each -> {
            assertThat(each.driver.calls("ncclCommFinalize")).isOne();
            assertThat(each.driver.calls("ncclCommAbort")).isZero();
        });
    }

    @Test
    void aJoinThatTimesOutInTheLibraryLeavesNoThreadAndNoCommunicator() {
        Rank rank = new Rank(Vendor.CUDA);
        Rank other = new Rank(Vendor.CUDA);
        other.driver.set("absent_rank", 1);
        CompletableFuture<Throwable> second = aside(() -> catchThrowable(() -> other.join(options -> {})));

        Throwable failure = catchThrowable(() -> rank.join(options -> options.joinTimeout(Duration.ofSeconds(3))));

        assertFails(failure, Reason.TIMEOUT, "the library to join");
        assertFails(second.join(), Reason.CONNECTION, "lost rank 0");
        ranks.forEach(Rank::assertHoldsNoCommunicator);
        await(() -> Thread.getAllStackTraces().keySet().stream()
                .noneMatch(thread -> thread.getName().matches("accelport-(communicator|collectives).*")));
    }

    private static void assertFails(Throwable failure, Reason reason, String words) {
        assertThat(failure)
                .isInstanceOfSatisfying(
                        TransportException.class, it -> assertThat(it.reason()).isEqualTo(reason))
                .hasMessageContaining(words);
    }

    private static <T> CompletableFuture<T> aside(Supplier<T> work) {
        return CompletableFuture.supplyAsync(work, task -> new Thread(task).start());
    }

    private static void await(BooleanSupplier condition) {
        while (!condition.getAsBoolean()) {
            try {
                Thread.sleep(2);
            } catch (InterruptedException e) {
                throw new AssertionError("The test timed out.", e);
            }
        }
    }
}
