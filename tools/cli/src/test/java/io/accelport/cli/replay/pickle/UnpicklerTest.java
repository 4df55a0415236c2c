package io.accelport.cli.replay.pickle;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.accelport.cli.replay.Samples;
import io.accelport.cli.replay.input.Input;
import io.accelport.cli.terminal.BadInputException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.math.BigInteger;
import java.util.List;
import net.razorvine.pickle.Pickler;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class UnpicklerTest {
    private static final String PROTOCOL_4 = "\200\004";

    @Test
    void itReadsTheValuesThatAnotherLibraryWrites() throws IOException {
        BigInteger noLimit = BigInteger.TWO.pow(64).subtract(BigInteger.ONE);
        List<Object> values =
                List.of(0L, 255L, 65_535L, -1L, 1L << 31, -(1L << 40), Long.MAX_VALUE, noLimit, 0.6, true, "größe");

        Object read = read(new String(new Pickler().dumps(values), ISO_8859_1));

        assertThat(((Container) read).items()).isEqualTo(values);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "ccollections\nOrderedDict\n)R.",
                "(icollections\nOrderedDict\n.",
                PROTOCOL_4 + "\214\013collections\214\013OrderedDict\223.",
                PROTOCOL_4 + "}\214\007ignoredccollections\nOrderedDict\ns.",
                PROTOCOL_4 + "\202\001.",
                PROTOCOL_4 + "K\001Q.",
                PROTOCOL_4 + "N)R.",
                PROTOCOL_4 + "N)\201.",
                PROTOCOL_4 + "N}b."
            })
    void aPickleThatNamesOrCallsAClassIsRefused(String pickle) {
        assertThat(input(pickle).isPickle()).isTrue();
        assertRefused(pickle, "names a class");
    }

    @Test
    void deepNestingIsRefusedHoweverItIsBuilt() {
        int levels = Unpickler.DEEPEST_NESTING;
        assertThat(((Container) read(PROTOCOL_4 + ")" + "\205".repeat(levels - 1) + ".")).depth())
                .isEqualTo(levels);

        assertRefused(PROTOCOL_4 + ")" + "\205".repeat(levels) + ".", "nested deeper");
        assertRefused(PROTOCOL_4 + "](".repeat(100_000), "nested deeper");
        assertRefused(PROTOCOL_4 + "]".repeat(100_000) + "a".repeat(99_999) + ".", "nested deeper");
    }

    @Test
    void sharedReferencesMayNotMultiplyWithoutBound() {
        assertRefused(PROTOCOL_4 + ")" + "2\206".repeat(40) + ".", "shared references");
    }

    @Test
    void aCycleIsRefused() {
        assertRefused(PROTOCOL_4 + "]\224h\000a.", "refers to itself");
        assertRefused(PROTOCOL_4 + "]\224]h\000aa.", "refers to itself");
    }

    @Test
    void aClaimedLengthIsNotBelieved() {
        assertRefused(PROTOCOL_4 + "\215\377\377\377\377\377\377\377\177", "over the limit");
        assertRefused(PROTOCOL_4 + "X\377\377\377\377", "over the limit");
        assertThat(read(PROTOCOL_4 + "K\007r\377\377\377\3770j\377\377\377\377."))
                .isEqualTo(7L);
    }

    @Test
    void aPickleCutAnywhereIsRefused() {
        String whole = new String(Samples.pythonSnapshot(4), ISO_8859_1);
        for (int length = 1; length < whole.length(); length += 7) {
            assertRefused(whole.substring(0, length), "truncated");
        }
    }

    @Test
    void aSecondPickleInTheFileIsNotSilentlyDropped() {
        assertRefused(PROTOCOL_4 + "N." + PROTOCOL_4 + "N.", "must hold one snapshot");
    }

    private static void assertRefused(String pickle, String cause) {
        assertThatThrownBy(() -> read(pickle))
                .isInstanceOf(BadInputException.class)
                .hasMessageContainingAll("sample.pickle: at byte ", cause);
    }

    private static Object read(String pickle) {
        return Unpickler.read(input(pickle), status -> {});
    }

    private static Input input(String pickle) {
        return Input.of("sample.pickle", new ByteArrayInputStream(pickle.getBytes(ISO_8859_1)));
    }
}
