package io.accelport.examples.pipeline;

import io.accelport.runtime.Device;
import io.accelport.runtime.DeviceBuffer;
import io.accelport.runtime.DeviceEvent;
import io.accelport.runtime.DeviceStream;
import io.accelport.runtime.HostBuffer;
import io.accelport.runtime.HostSlice;
import io.accelport.runtime.Kernel;
import io.accelport.spi.kernel.LaunchShape;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ReadableByteChannel;
import java.nio.channels.WritableByteChannel;
import java.util.ArrayDeque;
import java.util.Deque;

/** Runs a kernel over a channel's bytes. While one chunk is computed, the next goes up and the last comes down. */
final class Pipeline implements AutoCloseable {
    private static final int CHUNK_BYTES = 8 << 20;

    /** One for each stream, and one for the host to read into. */
    private static final int CHUNKS_IN_FLIGHT = 4;

    private final Device device;
    private final Kernel kernel;
    private final LaunchShape shape;
    private final DeviceStream upload;
    private final DeviceStream compute;
    private final DeviceStream download;
    private final Deque<Chunk> inFlight = new ArrayDeque<>();

    private record Chunk(HostSlice bytes, DeviceEvent downloaded) implements AutoCloseable {
        @Override
        public void close() {
            bytes.buffer().close();
            downloaded.close();
        }
    }

    Pipeline(Kernel kernel, LaunchShape shape) {
        this.device = kernel.module().device();
        this.kernel = kernel;
        this.shape = shape;
        upload = device.newStream();
        compute = device.newStream();
        download = device.newStream();
    }

    /** Returns how many bytes went through. */
    long run(ReadableByteChannel in, WritableByteChannel out) throws IOException {
        long total = 0;
        int length;
        do {
            if (inFlight.size() == CHUNKS_IN_FLIGHT) {
                finishOldest(out);
            }
            length = startNext(in);
            total += length;
        } while (length == CHUNK_BYTES);
        while (!inFlight.isEmpty()) {
            finishOldest(out);
        }
        return total;
    }

    private int startNext(ReadableByteChannel in) throws IOException {
        // Both kinds of memory are cached, so after the first few chunks this calls no driver's allocator.
        HostBuffer pinned = device.allocateHost(CHUNK_BYTES);
        try {
            HostSlice bytes = pinned.slice(0, readFully(in, pinned.asByteBuffer()));
            try (DeviceBuffer buffer = upload.allocate(bytes.size())) {
                upload.copy(bytes, buffer);
                compute.waitFor(upload);
                compute.launch(kernel, shape, buffer, bytes.size());
                download.waitFor(compute);
                download.copy(buffer, bytes);
            }
            inFlight.add(new Chunk(bytes, download.record()));
            return (int) bytes.size();
        } catch (IOException | RuntimeException e) {
            pinned.close();
            throw e;
        }
    }

    private static int readFully(ReadableByteChannel in, ByteBuffer target) throws IOException {
        int read = 0;
        while (target.hasRemaining() && read >= 0) {
            read = in.read(target);
        }
        return target.position();
    }

    private void finishOldest(WritableByteChannel out) throws IOException {
        try (Chunk chunk = inFlight.remove()) {
            chunk.downloaded().synchronize();
            for (ByteBuffer bytes = chunk.bytes().asByteBuffer(); bytes.hasRemaining(); ) {
                out.write(bytes);
            }
        }
    }

    @Override
    public void close() {
        inFlight.forEach(Chunk::close);
        upload.close();
        compute.close();
        download.close();
    }
}
