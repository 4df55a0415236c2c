package io.accelport.allocator.internal.settings;

import static io.accelport.allocator.internal.cache.CacheSettings.DIVISION_SLOTS;

import io.accelport.allocator.internal.settings.Token.Kind;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Reads {@code roundup_power2_divisions}. Slot i is for sizes from 2^i MiB, and PyTorch's way of filling them is kept. */
final class Divisions {
    /** A boundary, a colon, a count, and a comma or the closing bracket. */
    private static final int ENTRY_TOKENS = 4;

    private Divisions() {}

    /** Writes an assignment over the slots that an earlier one in the same string left. */
    static List<Long> read(Assignment assignment, List<Long> earlier) {
        if (!assignment.isList()) {
            return Collections.nCopies(DIVISION_SLOTS, count(assignment.word(), false));
        }
        List<Long> slots = new ArrayList<>(earlier);
        List<Token> list = assignment.value();
        boolean first = true;
        int lastSlot = 0;
        for (int at = 1; at < list.size() - 1; at += ENTRY_TOKENS) {
            checkEntry(list, at);
            long count = count(list.get(at + 2), true);
            if (list.get(at).text().equals(">")) {
                Collections.fill(slots.subList(lastSlot + 1, DIVISION_SLOTS), count);
            } else {
                lastSlot = slot(list.get(at));
                Collections.fill(slots.subList(first ? 0 : lastSlot, lastSlot + 1), count);
                first = false;
            }
        }
        return List.copyOf(slots);
    }

    /** Writes slots in a form that reads back to the same. */
    static String write(List<?> slots) {
        Object last = slots.get(DIVISION_SLOTS - 1);
        int tail = DIVISION_SLOTS - 1;
        while (tail > 0 && slots.get(tail - 1).equals(last)) {
            tail--;
        }
        if (tail == 0) {
            return last.equals(0L) ? "[]" : last.toString();
        }
        int head = 0;
        while (slots.get(head + 1).equals(slots.get(0))) {
            head++;
        }
        StringBuilder text = new StringBuilder("[");
        for (int slot = head; slot < tail; slot++) {
            text.append(1 << slot).append(':').append(slots.get(slot)).append(',');
        }
        return text.append(">:").append(last).append(']').toString();
    }

    private static void checkEntry(List<Token> list, int start) {
        List<Kind> shape = List.of(Kind.WORD, Kind.COLON, Kind.WORD, Kind.COMMA);
        for (int i = 0; i < ENTRY_TOKENS; i++) {
            Token token = list.get(start + i);
            if (!token.is(shape.get(i)) && !(i == ENTRY_TOKENS - 1 && token.is(Kind.CLOSE))) {
                throw token.mistake("the list takes entries of a size and a count, as in [256:1,512:2,>:4], but found "
                        + token.quoted() + ".");
            }
        }
    }

    private static int slot(Token word) {
        BigInteger boundary = Values.mebibytes("a size in the list", word);
        if (boundary.bitCount() != 1) {
            throw Values.unfit("a size in the list", "a power of two, in MiB", word);
        }
        return Math.min(boundary.getLowestSetBit(), DIVISION_SLOTS - 1);
    }

    private static long count(Token word, boolean inList) {
        long count = Values.signed("a count of divisions", word);
        if (count < 0 || (Long.bitCount(count) != 1 && !(inList && count == 0))) {
            throw Values.unfit("a count of divisions", inList ? "a power of two or 0" : "a power of two", word);
        }
        return count;
    }
}
