package io.accelport.plugin.support;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.accelport.spi.BackendContext;
import io.accelport.spi.BackendGoneException;
import io.accelport.spi.BackendUnavailableException;
import io.accelport.spi.UnsupportedFeatureException;
import java.lang.invoke.MethodHandles;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

@ParameterizedClass
@MethodSource("io.accelport.plugin.support.Probes#bindings")
class DriverLibraryTest {
    private static Path first;
    private static Path second;

    @Parameter
    Binding binding;

    private DriverLibrary library;
    private ProbeApi api;

    @BeforeAll
    static void build(@TempDir Path folder) throws Exception {
        first = Probes.build(folder.resolve("libfirst.so"), 1);
        second = Probes.build(folder.resolve("libsecond.so"), 2);
    }

    @BeforeEach
    void open() {
        library = Probes.open(first, binding);
        api = library.bind(MethodHandles.lookup(), ProbeApi.class);
    }

    @AfterEach
    void close() {
        library.close();
    }

    @Test
    void numbersOfEveryWidthKeepTheirSign() {
        assertThat(api.mixed((byte) -1, (short) -20, -300, -4000, 0.5f, 0.25)).isEqualTo(-4320.25);
    }

    @Test
    void elevenArgumentsArriveInOrder() {
        try (Scratch scratch = Scratch.open()) {
            long out = scratch.allocate(80);
            api.eleven(1L << 40, -2, 3, 4, 5, 6, 7, -8, Long.MIN_VALUE, 10, out);
            assertThat(IntStream.range(0, 10).mapToLong(i -> scratch.getLong(out + 8L * i)))
                    .containsExactly(1L << 40, -2L, 3L, 4L, 5L, 6L, 7L, -8L, Long.MIN_VALUE, 10L);
        }
    }

    @Test
    void blocksTravelByValueAmongOtherArguments() {
        byte[] bytes = new byte[128];
        new Random(1).nextBytes(bytes);
        bytes[0] = 100;
        try (Scratch scratch = Scratch.open()) {
            long block = scratch.bytes(bytes);
            long out = scratch.allocate(128);
            assertThat(api.copy64(out, block, -7)).isEqualTo(-7);
            assertThat(scratch.getBytes(out, 64)).isEqualTo(scratch.getBytes(block, 64));
            assertThat(scratch.getBytes(out + 64, 64)).containsOnly(0);
            assertThat(api.copy128(out, 3, block, 4)).isEqualTo(3004);
            assertThat(scratch.getBytes(out, 128)).isEqualTo(bytes);
            assertThat(api.firstOf(block, (byte) -1, (short) -2, 0.5f, 0.25)).isEqualTo(97.75f);
        }
    }

    @Test
    void aReturnedStringIsUtf8OrNull() {
        assertThat(api.text(1)).isEqualTo("déjà vu");
        assertThat(api.text(0)).isNull();
    }

    @Test
    void theFirstExportedVersionOfASymbolIsBound() {
        assertThat(api.newer()).isEqualTo(2);
        assertThat(api.older()).isEqualTo(1);
    }

    @Test
    void anAbsentOptionalFunctionFailsOnlyWhenCalled() {
        assertThat(library.has("who", "older")).isTrue();
        assertThat(library.has("who", "absent")).isFalse();
        assertThat(library.missingSymbols(ProbeApi.class)).containsExactly("absent");
        assertThatThrownBy(api::absent)
                .isInstanceOf(UnsupportedFeatureException.class)
                .hasMessageContainingAll("absent", first.toString());
    }

    interface Demanding extends ProbeApi {
        int vital();

        @Symbol({"also_v3", "also"})
        int also();
    }

    @Test
    void everyMissingRequiredSymbolIsNamed() {
        assertThatThrownBy(() -> library.bind(MethodHandles.lookup(), Demanding.class))
                .isInstanceOf(BackendUnavailableException.class)
                .hasMessageContainingAll(first.toString(), "vital", "also_v3 or also")
                .hasMessageNotContaining("absent");
    }

    interface TakesText {
        int who(String name);
    }

    interface TinyBlock {
        int who(@ByValue(8) long block);
    }

    @Test
    void aDeclarationThatIsNotCIsRefusedByName() {
        assertThatThrownBy(() -> library.bind(MethodHandles.lookup(), TakesText.class))
                .hasMessageContainingAll("TakesText.who", "Scratch");
        assertThatThrownBy(() -> library.bind(MethodHandles.lookup(), TinyBlock.class))
                .hasMessageContainingAll("TinyBlock.who", "17");
        assertThatThrownBy(() -> library.bind(MethodHandles.publicLookup(), ProbeApi.class))
                .hasMessageContaining("MethodHandles.lookup()");
    }

    @Test
    void oneInterfaceServesTwoLibrariesAndSeveralUsersAtOnce() {
        try (DriverLibrary other = Probes.open(second, binding)) {
            ProbeApi otherApi = other.bind(MethodHandles.lookup(), ProbeApi.class);
            try (DriverLibrary again = Probes.open(first, Binding.JNA)) {
                assertThat(again.bind(MethodHandles.lookup(), ProbeApi.class).who())
                        .isEqualTo(1);
                assertThat(again.identity()).isEqualTo(library.identity()).isNotEqualTo(other.identity());
            }
            assertThat(otherApi.twiceWho()).isEqualTo(4);
            assertThat(api.twiceWho()).isEqualTo(2);
        }
    }

    @Test
    void symbolsStayOutOfTheGlobalScope() {
        try (DriverLibrary c = DriverLibrary.openC(BackendContext.of(Map.of("binding", binding.name())))) {
            assertThat(c.has("getpid")).isTrue();
            assertThat(c.has("times_initialised")).isFalse();
        }
    }

    @Test
    void closingUnmapsTheLibraryAndLaterCallsThrow() throws Exception {
        assertThat(api.who()).isEqualTo(1);
        assertThat(Probes.isMapped(first)).isTrue();
        library.close();
        assertThat(Probes.isMapped(first)).isFalse();
        assertThatThrownBy(api::who).isInstanceOf(BackendGoneException.class);
        assertThatThrownBy(api::older).isInstanceOf(BackendGoneException.class);
        assertThatThrownBy(() -> library.has("who")).isInstanceOf(BackendGoneException.class);
    }

    @Test
    void aReferenceKeepsTheDriverInitialisedAcrossAGap() throws Exception {
        Object reference = library.retain(() -> api.initialise() == 1);
        assertThat(reference.getClass().getClassLoader()).isNull();
        String identity = library.identity();
        library.close();

        try (DriverLibrary successor = Probes.open(first, Binding.JNA)) {
            ProbeApi next = successor.bind(MethodHandles.lookup(), ProbeApi.class);
            assertThat(successor.identity()).isEqualTo(identity);
            assertThat(next.timesInitialised()).isEqualTo(1);
            successor.release(reference, next::finalise);
            successor.release(reference, next::finalise);
            assertThat(next.timesFinalised()).isEqualTo(1);
        }
        assertThat(Probes.isMapped(first)).isFalse();
    }

    @Test
    void aDriverThatOtherCodeInitialisedIsNeverFinalised() {
        Object one = library.retain(() -> false);
        Object two = library.retain(() -> true);
        library.release(one, api::finalise);
        library.release(two, api::finalise);
        assertThat(api.timesFinalised()).isZero();
    }

    @Test
    void aFailedInitialisationKeepsNothing() throws Exception {
        assertThatThrownBy(() -> library.retain(() -> api.absent() == 0))
                .isInstanceOf(UnsupportedFeatureException.class);
        library.release(library.retain(() -> api.initialise() == 1), api::finalise);
        assertThat(api.timesFinalised()).isEqualTo(1);
        library.close();
        assertThat(Probes.isMapped(first)).isFalse();
    }

    @Test
    void aReferenceToAnotherLibraryIsRefused() {
        Object reference = library.retain(() -> true);
        try (DriverLibrary other = Probes.open(second, binding)) {
            assertThatThrownBy(() -> other.release(reference, () -> {})).isInstanceOf(IllegalArgumentException.class);
        }
        library.release(reference, () -> {});
    }

    @Test
    void aCallWithAnOutParameterMakesNoGarbage() {
        var threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
        int calls = 50_000;
        callOften(calls);
        long before = threads.getCurrentThreadAllocatedBytes();
        long sum = callOften(calls);
        long garbage = threads.getCurrentThreadAllocatedBytes() - before;
        assertThat(sum).isEqualTo(42L * calls);
        assertThat(garbage)
                .as("bytes; one object for each call would be 16 times this bound")
                .isLessThan(calls);
    }

    private long callOften(int calls) {
        long sum = 0;
        for (int i = 0; i < calls; i++) {
            try (Scratch scratch = Scratch.open()) {
                long out = scratch.word();
                sum += api.store(out) + scratch.getInt(out);
            }
        }
        return sum;
    }
}
