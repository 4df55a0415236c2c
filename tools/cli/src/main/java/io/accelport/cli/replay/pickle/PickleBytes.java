package io.accelport.cli.replay.pickle;

import io.accelport.cli.replay.input.Input;
import io.accelport.cli.terminal.BadInputException;
import io.accelport.spi.ByteSizes;
import java.io.IOException;
import java.io.InputStream;
import java.util.function.Consumer;

/** The bytes of a pickle, counted and bounded. */
final class PickleBytes {
    private static final long MOST_BYTES = 4L << 30;
    private static final int LONGEST_STRING = 16 << 20;
    private static final int LONGEST_LINE = 1 << 16;

    private final Input input;
    private final InputStream source;
    private final Consumer<String> progress;
    private final byte[] buffer = new byte[1 << 16];
    private long bufferOffset;
    private int position;
    private int filled;

    PickleBytes(Input input, Consumer<String> progress) {
        this.input = input;
        this.source = input.bytes();
        this.progress = progress;
    }

    long offset() {
        return bufferOffset + position;
    }

    int next() {
        if (atEnd()) {
            throw error("the pickle is truncated; copy the file again");
        }
        return buffer[position++] & 0xff;
    }

    long littleEndian(int bytes) {
        long value = 0;
        for (int i = 0; i < bytes; i++) {
            value |= (long) next() << (8 * i);
        }
        return value;
    }

    /** Reads a length of the given width, then that many bytes. */
    byte[] counted(int width) {
        long length = littleEndian(width);
        if (length < 0 || length > LONGEST_STRING) {
            throw error("a string is over the limit of " + ByteSizes.format(LONGEST_STRING));
        }
        byte[] bytes = new byte[(int) length];
        for (int i = 0; i < bytes.length; i++) {
            bytes[i] = (byte) next();
        }
        return bytes;
    }

    String line() {
        StringBuilder line = new StringBuilder();
        for (int c = next(); c != '\n'; c = next()) {
            if (line.append((char) c).length() > LONGEST_LINE) {
                throw error("a line is over the limit of " + ByteSizes.format(LONGEST_LINE));
            }
        }
        return line.toString();
    }

    /** At the end of gzipped data, this also has its checksum verified. */
    boolean atEnd() {
        if (position < filled) {
            return false;
        }
        bufferOffset += filled;
        position = 0;
        try {
            filled = Math.max(0, source.read(buffer));
        } catch (IOException e) {
            throw error(input.describe(e));
        }
        if (bufferOffset + filled > MOST_BYTES) {
            throw error("the snapshot is over the limit of " + ByteSizes.format(MOST_BYTES));
        }
        progress.accept("reading: " + ByteSizes.format(bufferOffset));
        return filled == 0;
    }

    BadInputException error(String cause) {
        return new BadInputException(input.name() + ": at byte " + offset() + ": " + cause);
    }
}
