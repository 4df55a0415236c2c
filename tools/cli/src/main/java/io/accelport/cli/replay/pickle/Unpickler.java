package io.accelport.cli.replay.pickle;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.accelport.cli.replay.input.Input;
import io.accelport.cli.terminal.BadInputException;
import io.accelport.cli.terminal.Text;
import java.math.BigInteger;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/**
 * Reads a pickle of plain data, in any of protocols 0 to 5. It has no way to look up a class or to call anything, and
 * refuses each opcode that would. It does not recurse. The opcodes' names are those of Python's {@code pickletools}.
 */
public final class Unpickler {
    static final int DEEPEST_NESTING = 64;
    private static final int NEWEST_PROTOCOL = 5;
    private static final int MOST_VALUES = 100_000_000;
    private static final int MOST_LOOSE_VALUES = 20_000_000;
    private static final int LONGEST_NUMBER = 256;

    /** Shared stack frames make a real snapshot stand for some tens of values for each of its bytes. */
    private static final int MOST_VALUES_PER_BYTE = 1000;

    private final PickleBytes bytes;
    private final List<Object> stack = new ArrayList<>();
    private final Deque<Integer> marks = new ArrayDeque<>();
    private final List<Object> memo = new ArrayList<>();
    private final Map<Long, Object> scatteredMemo = new HashMap<>();
    private int values;

    private Unpickler(PickleBytes bytes) {
        this.bytes = bytes;
    }

    /** Returns one of the values that a {@link Container} holds, or throws {@link BadInputException}. */
    public static Object read(Input input, Consumer<String> progress) {
        PickleBytes bytes = new PickleBytes(input, progress);
        Unpickler unpickler = new Unpickler(bytes);
        for (int opcode = bytes.next(); opcode != '.'; opcode = bytes.next()) {
            unpickler.execute(opcode);
        }
        Object result = unpickler.pop();
        while (!bytes.atEnd()) {
            if (!Character.isWhitespace(bytes.next())) {
                throw bytes.error("more data follows the pickle; a file must hold one snapshot");
            }
        }
        return result;
    }

    private void execute(int opcode) {
        switch (opcode) {
            case 0x80 -> checkProtocol(bytes.next()); // PROTO
            case 0x95 -> bytes.littleEndian(8); // FRAME, which is only a hint for buffering
            case '(' -> mark();
            case '0' -> pop(); // POP
            case '1' -> takeFrom(popMark()).clear(); // POP_MARK
            case '2' -> push(top()); // DUP

            case 'N' -> push(Container.NONE);
            case 0x88 -> push(true);
            case 0x89 -> push(false);
            case 'K' -> create(bytes.littleEndian(1)); // BININT1
            case 'M' -> create(bytes.littleEndian(2)); // BININT2
            case 'J' -> create((long) (int) bytes.littleEndian(4)); // BININT
            case 0x8a -> create(integer(bytes.counted(1))); // LONG1
            case 0x8b -> create(integer(bytes.counted(4))); // LONG4
            case 'G' -> create(Double.longBitsToDouble(Long.reverseBytes(bytes.littleEndian(8)))); // BINFLOAT
            case 'I', 'L', 'F' -> create(writtenNumber(opcode, bytes.line())); // INT, LONG, FLOAT
            case 0x8c, 'U' -> create(new String(bytes.counted(1), UTF_8)); // SHORT_BINUNICODE, SHORT_BINSTRING
            case 'X', 'T' -> create(new String(bytes.counted(4), UTF_8)); // BINUNICODE, BINSTRING
            case 0x8d -> create(new String(bytes.counted(8), UTF_8)); // BINUNICODE8
            case 'V' -> create(bytes.line()); // UNICODE; the strings that matter here need no escapes
            case 'C' -> create(bytes.counted(1)); // SHORT_BINBYTES
            case 'B' -> create(bytes.counted(4)); // BINBYTES
            case 0x8e, 0x96 -> create(bytes.counted(8)); // BINBYTES8, BYTEARRAY8

            case ']', ')', 0x8f -> open(false); // EMPTY_LIST, EMPTY_TUPLE, EMPTY_SET
            case '}' -> open(true); // EMPTY_DICT
            case 'l', 't', 0x91 -> collect(false, popMark()); // LIST, TUPLE, FROZENSET
            case 'd' -> collect(true, popMark()); // DICT
            case 0x85, 0x86, 0x87 -> collect(false, stack.size() - (opcode - 0x84)); // TUPLE1 to TUPLE3
            case 'a' -> extend(false, stack.size() - 1); // APPEND
            case 'e', 0x90 -> extend(false, popMark()); // APPENDS, ADDITEMS
            case 's' -> extend(true, stack.size() - 2); // SETITEM
            case 'u' -> extend(true, popMark()); // SETITEMS

            case 0x94 -> remember((long) memo.size() + scatteredMemo.size()); // MEMOIZE
            case 'q' -> remember(bytes.littleEndian(1)); // BINPUT
            case 'r' -> remember(bytes.littleEndian(4)); // LONG_BINPUT
            case 'p' -> remember(writtenIndex()); // PUT
            case 'h' -> recall(bytes.littleEndian(1)); // BINGET
            case 'j' -> recall(bytes.littleEndian(4)); // LONG_BINGET
            case 'g' -> recall(writtenIndex()); // GET

            case 'c', 'i' -> throw namesAClass(bytes.line() + "." + bytes.line()); // GLOBAL, INST
            case 0x93 -> throw namesAClass(namesOnTop()); // STACK_GLOBAL
            // REDUCE, BUILD, OBJ, NEWOBJ, NEWOBJ_EX, EXT1 to EXT4, PERSID, BINPERSID
            case 'R', 'b', 'o', 0x81, 0x92, 0x82, 0x83, 0x84, 'P', 'Q' -> throw namesAClass("");
            default -> throw damaged(String.format("0x%02x is not an opcode for plain data", opcode));
        }
    }

    private void checkProtocol(int protocol) {
        if (protocol > NEWEST_PROTOCOL) {
            throw bytes.error("pickle protocol " + protocol + " is unknown; the newest is " + NEWEST_PROTOCOL);
        }
    }

    private void mark() {
        if (marks.size() == DEEPEST_NESTING) {
            throw tooDeep();
        }
        marks.push(stack.size());
    }

    private int popMark() {
        Integer mark = marks.poll();
        if (mark == null) {
            throw damaged("a container ends that never began");
        }
        return mark;
    }

    private void open(boolean dict) {
        create(new Container(dict));
    }

    private void collect(boolean dict, int from) {
        Container container = new Container(dict);
        fill(container, takeFrom(from));
        create(container);
    }

    private void extend(boolean dict, int from) {
        if (!(takeFrom(from - 1).get(0) instanceof Container container) || container.isDict() != dict) {
            throw damaged("items are added to something that is not a " + (dict ? "dict" : "list"));
        }
        fill(container, takeFrom(from));
    }

    /** Moves the items off the stack and into the container. */
    private void fill(Container container, List<Object> items) {
        if (container.isDict() && items.size() % 2 != 0) {
            throw damaged("a dict has a key with no value");
        }
        if (!container.addAll(items)) {
            throw bytes.error("the pickle refers to itself, which no snapshot does");
        }
        items.clear();
        if (container.depth() > DEEPEST_NESTING) {
            throw tooDeep();
        }
        if (container.weight() > MOST_VALUES_PER_BYTE * bytes.offset()) {
            throw bytes.error("shared references expand the pickle past the limit of "
                    + Text.count(MOST_VALUES_PER_BYTE) + " values for each byte");
        }
    }

    /** A view of the stack from an index up. */
    private List<Object> takeFrom(int from) {
        if (from < (marks.isEmpty() ? 0 : marks.getFirst())) {
            throw damaged("a value is missing");
        }
        return stack.subList(from, stack.size());
    }

    private Object top() {
        return takeFrom(stack.size() - 1).get(0);
    }

    private Object pop() {
        return takeFrom(stack.size() - 1).remove(0);
    }

    private void create(Object value) {
        countValue();
        push(value);
    }

    private void countValue() {
        if (++values > MOST_VALUES) {
            throw bytes.error("the snapshot is over the limit of " + Text.count(MOST_VALUES) + " distinct values");
        }
    }

    private void push(Object value) {
        if (stack.size() == MOST_LOOSE_VALUES) {
            throw bytes.error("over the limit of " + Text.count(MOST_LOOSE_VALUES) + " values wait for a container");
        }
        stack.add(value);
    }

    private void remember(long index) {
        if (memo.size() + scatteredMemo.size() > values) {
            throw damaged("it remembers more values than it has");
        }
        if (index == memo.size()) {
            memo.add(top());
        } else if (index < memo.size()) {
            memo.set((int) index, top());
        } else {
            scatteredMemo.put(index, top());
        }
    }

    private void recall(long index) {
        Object value = index < memo.size() ? memo.get((int) index) : scatteredMemo.get(index);
        if (value == null) {
            throw damaged("it refers to value " + index + ", which it does not have");
        }
        push(value);
    }

    private Object integer(byte[] littleEndian) {
        if (littleEndian.length > LONGEST_NUMBER) {
            throw damaged("a number has " + littleEndian.length + " bytes");
        }
        byte[] bigEndian = new byte[littleEndian.length];
        for (int i = 0; i < bigEndian.length; i++) {
            bigEndian[i] = littleEndian[bigEndian.length - 1 - i];
        }
        return narrow(bigEndian.length == 0 ? BigInteger.ZERO : new BigInteger(bigEndian));
    }

    private static Object narrow(BigInteger number) {
        return number.bitLength() < Long.SIZE ? (Object) number.longValue() : number;
    }

    private Object writtenNumber(int opcode, String text) {
        if (text.length() > LONGEST_NUMBER) {
            throw damaged("a number has " + text.length() + " digits");
        }
        try {
            if (opcode == 'F') {
                return Double.valueOf(text.replace("inf", "Infinity").replace("nan", "NaN"));
            }
            return switch (text) {
                case "00" -> false;
                case "01" -> true;
                default -> narrow(new BigInteger(text.endsWith("L") ? text.substring(0, text.length() - 1) : text));
            };
        } catch (NumberFormatException e) {
            throw damaged(Text.quote(text) + " is not a number");
        }
    }

    private long writtenIndex() {
        if (writtenNumber('I', bytes.line()) instanceof Long index && index >= 0) {
            return index;
        }
        throw damaged("a reference is not a valid index");
    }

    private String namesOnTop() {
        return stack.subList(Math.max(0, stack.size() - 2), stack.size()).stream()
                .filter(String.class::isInstance)
                .map(String::valueOf)
                .collect(Collectors.joining("."));
    }

    private BadInputException namesAClass(String name) {
        return bytes.error(
                "refused: the pickle names a class or function" + (name.isEmpty() ? "" : ", " + Text.quote(name))
                        + ". A memory snapshot holds plain data only. Nothing was loaded or run.");
    }

    private BadInputException tooDeep() {
        return bytes.error("the pickle is nested deeper than the limit of " + DEEPEST_NESTING + " levels");
    }

    private BadInputException damaged(String cause) {
        return bytes.error("the pickle is damaged: " + cause);
    }
}
