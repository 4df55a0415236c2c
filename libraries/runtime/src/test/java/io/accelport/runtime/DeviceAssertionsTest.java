package io.accelport.runtime;

import static io.accelport.spi.kernel.LaunchShape.grid;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.accelport.spi.DeviceLostException;
import io.accelport.spi.kernel.JavaKernel;
import org.junit.jupiter.api.Test;

class DeviceAssertionsTest extends HostTest {
    private final DeviceAssertions assertions = port.assertions();
    private final Kernel inRange = moduleOf(DeviceAssertionsTest::inRange).assertingKernel("work");

    private static void inRange(JavaKernel.Invocation it) {
        it.check(it.block(0) * it.shape().blockX() + it.thread(0) < it.intArgument(0), "index < size");
    }

    private AssertionReport failureOfNextWait() {
        return catchThrowableOfType(DeviceAssertionException.class, stream::synchronize)
                .report();
    }

    @Test
    void theNextWaitNamesTheThirdOfFiveLaunches() {
        stream.launch(inRange, grid(1), 1);
        assertions.enable();
        int firstLine = new Throwable().getStackTrace()[0].getLineNumber() + 1;
        stream.launch(inRange, grid(2).withBlock(4), 8);
        stream.launch(inRange, grid(2).withBlock(4), 8);
        stream.launch(inRange, grid(2).withBlock(4), 7);
        stream.launch(inRange, grid(2).withBlock(4), 8);
        stream.launch(inRange, grid(2).withBlock(4), 8);

        AssertionReport report = failureOfNextWait();

        assertThat(report.launches()).hasSize(5);
        assertThat(report.failures()).hasSize(1);
        AssertionFailure failure = report.failures().get(0);
        assertThat(failure.message()).isEqualTo("index < size");
        assertThat(failure.file()).isEqualTo("DeviceAssertionsTest.java");
        assertThat(failure.function()).contains("inRange");
        assertThat(failure.line()).isBetween(1, firstLine - 1);
        assertThat(failure.block()).containsExactly(1, 0, 0);
        assertThat(failure.thread()).containsExactly(3, 0, 0);
        LaunchRecord launch = failure.launch().orElseThrow();
        assertThat(launch.generation()).isEqualTo(3);
        assertThat(launch.stream()).isEqualTo(stream.nativeHandle());
        assertThat(launch.stack()).hasSize(1);
        assertThat(launch.site().getMethodName()).isEqualTo("theNextWaitNamesTheThirdOfFiveLaunches");
        assertThat(launch.site().getLineNumber()).isEqualTo(firstLine + 2);
    }

    @Test
    void twelveFailuresKeepTenAndSayThatTwoWereDropped() {
        assertions.enableWithStacks();
        stream.launch(inRange, grid(12), 0);

        AssertionReport report = failureOfNextWait();

        assertThat(report.failures()).hasSize(10);
        assertThat(report.launches().get(0).stack()).hasSizeGreaterThan(1);
        assertThat(report.toString()).contains("12 device-side assertions failed", "2 more were dropped");
    }

    @Test
    void aFailureWhoseLaunchHasLeftTheRingIsNotBlamedOnAnother() {
        assertions.enable();
        stream.launch(inRange, grid(1), 0);
        for (int i = 0; i < 1024; i++) {
            stream.launch(inRange, grid(1), 1);
        }

        AssertionReport report = failureOfNextWait();

        assertThat(report.launches()).hasSize(1024);
        assertThat(report.failures().get(0).launch()).isEmpty();
        assertThat(report.toString()).contains("launch 1 on host:0, whose record was dropped");
    }

    @Test
    void everyKindOfWaitOnThatDeviceFailsUntilTheFailuresAreCleared() {
        assertions.enable();
        DeviceBuffer buffer = stream.allocate(4);
        assertThat(assertions.hasFailed()).isFalse();
        stream.launch(inRange, grid(1), 0);

        assertThatThrownBy(stream.completion()::join).hasCauseInstanceOf(DeviceAssertionException.class);
        assertThatThrownBy(stream.record()::synchronize).isInstanceOf(DeviceAssertionException.class);
        assertThatThrownBy(() -> stream.copy(buffer, new int[1])).isInstanceOf(DeviceAssertionException.class);
        assertThatThrownBy(device::synchronize).isInstanceOf(DeviceAssertionException.class);
        port.device("host:1").synchronize();
        assertThat(assertions.hasFailed()).isTrue();
        assertThat(assertions.snapshot().failures()).hasSize(1);

        assertions.clear();
        stream.synchronize();
        assertThat(assertions.hasFailed()).isFalse();
    }

    @Test
    void switchedOffNothingIsRecorded() {
        assertions.enable();
        assertions.disable();
        stream.launch(inRange, grid(1), 0);
        stream.synchronize();
        assertThat(assertions.snapshot().launches()).isEmpty();
    }

    @Test
    void aLostDeviceStillTellsOfItsAssertions() {
        Kernel crash = moduleOf(it -> {
                    throw new IllegalStateException("stray write");
                })
                .kernel("work");
        assertions.enable();
        stream.launch(inRange, grid(1), 0);
        stream.launch(crash, grid(1));

        assertThatThrownBy(stream::synchronize)
                .isInstanceOf(DeviceLostException.class)
                .hasMessageContainingAll("stray write", "'index < size' failed");
        assertThat(assertions.snapshot().failures()).hasSize(1);
    }
}
