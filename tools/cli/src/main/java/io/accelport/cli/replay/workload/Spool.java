package io.accelport.cli.replay.workload;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import io.accelport.cli.terminal.BadInputException;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Chunks of words: the first few on the heap and the rest in a temporary file, so any length fits a small heap. */
final class Spool implements AutoCloseable {
    private static final int CHUNKS_ON_HEAP = 32;

    private record Extent(long position, int words) {}

    private final List<long[]> onHeap = new ArrayList<>();
    private final List<Extent> onDisk = new ArrayList<>();
    private @Nullable FileChannel file;

    void add(long[] chunk) {
        if (onHeap.size() < CHUNKS_ON_HEAP) {
            onHeap.add(chunk);
            return;
        }
        ByteBuffer bytes = ByteBuffer.allocate(chunk.length * Long.BYTES);
        bytes.asLongBuffer().put(chunk);
        try {
            onDisk.add(new Extent(file().position(), chunk.length));
            while (bytes.hasRemaining()) {
                file().write(bytes);
            }
        } catch (IOException e) {
            throw failure(e);
        }
    }

    int size() {
        return onHeap.size() + onDisk.size();
    }

    long[] get(int index) {
        if (index < onHeap.size()) {
            return onHeap.get(index);
        }
        Extent extent = onDisk.get(index - onHeap.size());
        ByteBuffer bytes = ByteBuffer.allocate(extent.words() * Long.BYTES);
        try {
            while (bytes.hasRemaining()) {
                if (file().read(bytes, extent.position() + bytes.position()) < 0) {
                    throw new EOFException("it was shortened");
                }
            }
        } catch (IOException e) {
            throw failure(e);
        }
        long[] chunk = new long[extent.words()];
        bytes.flip().asLongBuffer().get(chunk);
        return chunk;
    }

    @Override
    public void close() {
        try {
            if (file != null) {
                file.close();
            }
        } catch (IOException e) {
            throw failure(e);
        }
    }

    private FileChannel file() throws IOException {
        if (file == null) {
            file = FileChannel.open(Files.createTempFile("accelport-replay", ".events"), READ, WRITE, DELETE_ON_CLOSE);
        }
        return file;
    }

    private static BadInputException failure(IOException cause) {
        return BadInputException.cannot(
                "keep a temporary file in", Path.of(System.getProperty("java.io.tmpdir")), cause);
    }
}
