package io.accelport.doubles;

import static io.accelport.doubles.Calls.OUT;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** What every fake driver does, whatever the vendor's spelling. */
@ParameterizedClass
@EnumSource(Vendor.class)
class StrictnessTest {
    private static final long AN_HOUR_IN_MICROS = 3_600_000_000L;

    private final Vendor vendor;
    private Rig rig;
    private DriverDouble driver;

    StrictnessTest(Vendor vendor) {
        this.vendor = vendor;
    }

    @BeforeEach
    void open() {
        rig = new Rig(vendor);
        driver = rig.driver;
    }

    @AfterEach
    void close() {
        if (rig != null) { // Null when the test was skipped for want of a tool.
            rig.close();
        }
    }

    @Test
    void deviceMemoryIsOutOfTheHostsReachNotZeroAndAlignedNoBetterThanPromised() throws IOException {
        long address = rig.allocate(1000L);

        assertThat(hostPermissionsAt(address)).startsWith("---");
        assertThat(driver.read(address, 1000)).doesNotContain(0);
        assertThat(Long.lowestOneBit(address)).isEqualTo(rig.spelled(256L, 256L, 64L, 64L));
    }

    @Test
    void aHugeAllocationWorksAndOneMoreDoesNotFit() {
        long bytes = 5L << 30;
        long address = rig.allocate(bytes);
        rig.fill(0, address + bytes - 2, 7, 2);
        rig.synchronize(0);

        assertThat(driver.read(address + bytes - 2, 2)).containsExactly(7, 7);
        assertThat(rig.calls.status(rig.allocator(), OUT, bytes, 0)).isEqualTo(rig.spelled(2, 2, 100100, 207001));
        assertThat(rig.free(address)).isZero();
        assertThat(driver.usedBytes(0)).isZero();
    }

    @Test
    void streamsAreOrderedOnlyByEvents() {
        driver.set("lag_micros", AN_HOUR_IN_MICROS);
        long source = rig.holding((byte) 1);
        long target = rig.holding((byte) 0);
        long writer = rig.newStream();
        long reader = rig.newStream();
        rig.fill(writer, source, 2, 1);

        rig.copy(reader, target, source, 1);
        rig.synchronize(reader);
        assertThat(driver.read(target, 1)).containsExactly(1);

        rig.waitFor(reader, rig.recordEvent(writer));
        rig.copy(reader, target, source, 1);
        rig.synchronize(reader);
        assertThat(driver.read(target, 1)).containsExactly(2);
    }

    @Test
    void aPausedStreamBlocksItsWaiterAndRunsByItselfOnceResumed() throws InterruptedException {
        long address = rig.holding((byte) 1);
        long stream = rig.newStream();
        driver.pauseStream(stream);
        rig.fill(stream, address, 2, 1);
        CompletableFuture<Integer> waiter = onNewThread(() -> {
            rig.bind(0);
            return rig.synchronize(stream);
        });

        assertThat(driver.awaitBlockedCaller(60_000)).isTrue();
        assertThat(driver.read(address, 1)).containsExactly(1);
        driver.resumeStream(stream);
        assertThat(waiter.join()).isZero();

        rig.fill(stream, address, 3, 1);
        while (driver.queuedTasks() > 0) {
            Thread.sleep(1);
        }
        assertThat(driver.read(address, 1)).containsExactly(3);
    }

    @Test
    void aNewThreadDoesNotInheritTheDevice() {
        rig.bind(1);
        long address = rig.allocate(8L);

        int status = onNewThread(() -> rig.free(address)).join();

        assertThat(status).isEqualTo(rig.spelled(201, 400, 632019, 107002));
        assertThat(driver.violations()).hasSize(1);
        assertThat(driver.deviceOf(address)).isOne();
    }

    @Test
    void aBadRangeOrHandleIsRefusedAndLogged() {
        long address = rig.allocate(64L);
        long stream = rig.newStream();

        assertThat(rig.fill(stream, address, 0, 97)).isNotZero();
        assertThat(rig.fill(stream & 0xFFFF_FFFFL, address, 0, 1)).isNotZero();
        assertThat(rig.copy(stream, address, address, 64)).isNotZero();
        rig.bind(1);
        assertThat(rig.fill(stream, address, 0, 1)).isNotZero();
        assertThat(rig.fill(0, address, 0, 1)).isNotZero();
        rig.bind(0);
        assertThat(List.of(rig.free(address) == 0, rig.free(address) == 0)).containsExactly(true, false);
        assertThat(driver.takeViolations()).hasSize(6);
        assertThat(driver.violations()).isEmpty();
    }

    @Test
    void onlyHipsFreeWaitsAndElsewhereQueuedWorkFaultsEvenIfTheAddressIsReused() {
        driver.set("lag_micros", AN_HOUR_IN_MICROS);
        long address = rig.allocate(64L);
        long stream = rig.newStream();
        rig.fill(stream, address, 1, 64);

        assertThat(rig.free(address)).isZero();
        rig.allocate(64L);

        assertThat(rig.synchronize(stream)).isEqualTo(rig.spelled(700, 0, 632015, 507015));
        assertThat(driver.violations()).hasSize(vendor == Vendor.HIP ? 0 : 1).allMatch(it -> it.contains("was freed"));
    }

    @Test
    void anInjectedFaultHitsTheNthCallOnlyAndALostDeviceStaysLost() {
        driver.failNth(rig.allocator(), 2, 999);
        Supplier<Integer> allocate = () -> rig.calls.status(rig.allocator(), OUT, 8L, 0);

        assertThat(Stream.generate(allocate).limit(3)).containsExactly(0, 999, 0);
        assertThat(driver.leaks()).containsEntry("memory", 2L);

        driver.loseDevice(0);
        assertThat(Stream.generate(allocate).limit(2)).containsOnly(rig.spelled(700, 700, 632015, 507015));
        rig.bind(1);
        assertThat(allocate.get()).isZero();
    }

    @Test
    void kernelsInvertAndRecord() {
        byte[] image = ModuleImage.of(1, 8, 2, 4);
        long address = rig.holding(new byte[] {0, 1, 2});

        rig.launch(0, rig.kernel(image, ModuleImage.INVERT), address, 2);
        rig.launch(0, rig.kernel(image, ModuleImage.RECORD), 0x11, 0x22, 0x3344, -1);

        assertThat(rig.synchronize(0)).isZero();
        assertThat(driver.read(address, 3)).containsExactly(-1, -2, 2);
        assertThat(driver.recordedLaunch().grid()).containsExactly(3, 1, 1);
        assertThat(driver.recordedLaunch().arguments())
                .isEqualTo("1100000000000000" + "2200000000000000" + "44330000ffffffff");
        assertThat(driver.leaks()).containsAllEntriesOf(Map.of("module", 2L, "memory", 1L));
    }

    @Test
    void aFailedAssertionIsWrittenDownAndThenTraps() {
        int recordBytes = 3 * 512 + 32;
        long memory = rig.holding(new byte[4 + 10 * recordBytes]);

        rig.launch(0, rig.kernel(ModuleImage.of(), ModuleImage.ASSERT_AND_TRAP), 12, memory, 5);

        assertThat(rig.synchronize(0)).isEqualTo(rig.spelled(710, 710, 100128, 507016));
        long last = memory + 4 + 9L * recordBytes;
        assertThat(driver.read(memory, 4)).containsExactly(12, 0, 0, 0);
        assertThat(driver.read(last + 512, 9)).asString().isEqualTo("double.c\0");
        assertThat(driver.read(last + 3 * 512, 24))
                .asHexString()
                .isEqualTo("2A00000005000000" + "0".repeat(24) + "09000000");
    }

    private static <T> CompletableFuture<T> onNewThread(Supplier<T> work) {
        return CompletableFuture.supplyAsync(work, task -> new Thread(task).start());
    }

    private static String hostPermissionsAt(long address) throws IOException {
        return Files.readAllLines(Path.of("/proc/self/maps")).stream()
                .map(line -> line.split("[ -]", 3))
                .filter(words -> Long.parseUnsignedLong(words[0], 16) <= address
                        && address < Long.parseUnsignedLong(words[1], 16))
                .map(words -> words[2])
                .findFirst()
                .orElseThrow();
    }
}
