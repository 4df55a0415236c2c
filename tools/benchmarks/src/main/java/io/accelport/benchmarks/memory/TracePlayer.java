package io.accelport.benchmarks.memory;

import io.accelport.cli.replay.workload.Event;
import io.accelport.cli.replay.workload.Workload;
import io.accelport.runtime.Accelport;
import io.accelport.runtime.Device;
import io.accelport.runtime.DeviceBuffer;
import io.accelport.runtime.DeviceStream;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.IntStream;

/** Runs a trace through the runtime's public API. */
final class TracePlayer implements AutoCloseable {
    private final Accelport port = IdleDevice.open();
    private final Device device = port.device(IdleDevice.ID);
    private final long[] words;
    private final long events;
    private final DeviceStream[] streams;
    private final DeviceBuffer[] buffers;

    TracePlayer(Path trace) {
        try (Workload workload = Workloads.read(trace)) {
            words = IntStream.range(0, workload.chunkCount())
                    .mapToObj(workload::chunk)
                    .flatMapToLong(Arrays::stream)
                    .toArray();
            events = workload.events();
            streams = workload.streams().stream()
                    .map(stream -> stream == 0 ? device.defaultStream() : device.newStream())
                    .toArray(DeviceStream[]::new);
            buffers = new DeviceBuffer[workload.slots()];
        }
    }

    long events() {
        return events;
    }

    void play() {
        for (int next = 0; next < words.length; ) {
            next = step(next);
        }
    }

    /** Plays, and returns the hash of all addresses as PyTorch's side prints it. */
    String playAndHash() {
        long hash = 0xcbf29ce484222325L;
        for (int next = 0; next < words.length; ) {
            long event = words[next];
            next = step(next);
            if (Event.kind(event) == Event.ALLOCATE) {
                hash = (hash ^ buffers[Event.slot(event)].address()) * 0x100000001b3L;
                hash ^= hash >>> 32;
            }
        }
        return "%016x".formatted(hash);
    }

    /** Applies the event at an index, and returns the index of the next. */
    private int step(int index) {
        long event = words[index];
        int slot = Event.slot(event);
        switch (Event.kind(event)) {
            case Event.ALLOCATE -> {
                buffers[slot] = streams[Event.stream(event)].allocate(words[index + 1]);
                return index + 2;
            }
            case Event.FREE -> buffers[slot].close();
            case Event.RECORD_STREAM -> streams[Event.stream(event)].recordUse(buffers[slot]);
            case Event.FINISH_STREAM -> streams[Event.stream(event)].synchronize();
            default -> device.memory().emptyCache();
        }
        return index + 1;
    }

    /** Frees what a pass left live, and keeps the cache. */
    void rewind() {
        for (DeviceBuffer buffer : buffers) {
            buffer.close();
        }
        device.synchronize();
    }

    @Override
    public void close() {
        rewind();
        Arrays.stream(streams).forEach(DeviceStream::close);
        port.close();
    }
}
