package io.accelport.cli.replay.trace;

import io.accelport.cli.replay.input.Input;
import io.accelport.cli.terminal.BadInputException;
import io.accelport.cli.terminal.Text;
import java.io.IOException;
import java.io.Reader;
import java.util.ArrayList;
import java.util.List;

/** Splits text into lines of fields, whatever its line ends and white space, and drops comments. */
final class Lines {
    static final int LONGEST_LINE = 65_536;
    private static final long MOST_LINES = 1_000_000_000;
    private static final long MOST_CHARACTERS = 16L << 30;
    private static final char BYTE_ORDER_MARK = 0xfeff;
    private static final char DOS_END_OF_FILE = 0x1a;

    private final Input input;
    private final Reader text;
    private final char[] buffer = new char[1 << 14];
    private final List<String> fields = new ArrayList<>();
    private final StringBuilder field = new StringBuilder();
    private int position;
    private int filled;
    private long characters;
    private long number;
    private boolean afterCarriageReturn;

    Lines(Input input) {
        this.input = input;
        this.text = input.text();
    }

    /** Moves to the next line, and returns false if there is none. */
    boolean next() {
        fields.clear();
        if (++number > MOST_LINES) {
            throw error("the trace is over the limit of " + Text.count(MOST_LINES) + " lines");
        }
        int c = read();
        if (afterCarriageReturn && c == '\n') {
            c = read();
        }
        if (c < 0) {
            return false;
        }
        boolean inComment = false;
        for (int length = 1; c >= 0 && c != '\n' && c != '\r'; length++) {
            if (length > LONGEST_LINE) {
                throw error("the line is over the limit of " + Text.count(LONGEST_LINE) + " characters");
            }
            if (c == 0) {
                throw error("this is binary data, and neither a trace nor a PyTorch snapshot");
            }
            inComment |= c == '#';
            if (inComment || isBlank((char) c)) {
                endField();
            } else {
                field.append((char) c);
            }
            c = read();
        }
        endField();
        afterCarriageReturn = c == '\r';
        return true;
    }

    /** Empty for a blank line or a comment. Valid until the next line. */
    List<String> fields() {
        return fields;
    }

    long number() {
        return number;
    }

    BadInputException error(String cause) {
        return new BadInputException(input.name() + ":" + number + ": " + cause);
    }

    private static boolean isBlank(char c) {
        if (c > ' ' && c < 0x80) {
            return false;
        }
        return Character.isWhitespace(c) || Character.isSpaceChar(c) || c == BYTE_ORDER_MARK || c == DOS_END_OF_FILE;
    }

    private void endField() {
        if (field.length() > 0) {
            fields.add(field.toString());
            field.setLength(0);
        }
    }

    private int read() {
        if (position == filled) {
            position = 0;
            try {
                filled = Math.max(0, text.read(buffer));
            } catch (IOException e) {
                throw error(input.describe(e));
            }
            characters += filled;
            if (characters > MOST_CHARACTERS) {
                throw error("the trace is over the limit of " + (MOST_CHARACTERS >> 30) + " GiB of text");
            }
        }
        return position < filled ? buffer[position++] : -1;
    }
}
