package io.accelport.conformance.programs;

import static org.assertj.core.api.Assertions.assertThat;

import io.accelport.conformance.internal.rig.Bytes;
import io.accelport.runtime.Device;
import io.accelport.runtime.DeviceEvent;
import io.accelport.runtime.DeviceSlice;
import io.accelport.runtime.DeviceStream;
import io.accelport.runtime.HostBuffer;
import io.accelport.spi.StreamPriority;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Consumer;

/**
 * Runs a program through the runtime, and step by step on plain arrays. It adds just the waits that a correct user must:
 * none before a close, and none that the runtime promises to add. So whatever order the streams then run in, every
 * download must bring the model's bytes.
 */
final class Interpreter {
    /** Few sizes, so that blocks are recycled often. The last is from the allocator's large pool. */
    private static final int[] SIZES = {1, 512, 512, 700, 700, 4096, 4096, 4096, 70_000, (1 << 20) + 512};

    private final List<Device> devices;
    private final Consumer<DeviceStream> jolt;
    private final Runnable handOver;
    private final Map<String, Track> tracks = new LinkedHashMap<>();
    private final List<Modelled> buffers = new ArrayList<>();
    private final List<Mark> marks = new ArrayList<>();
    private final List<Runnable> finalChecks = new ArrayList<>();
    private int stepNumber;

    private record Mark(DeviceEvent event, Map<Track, Integer> clock) {}

    private record Range(Modelled of, int offset, int length) {
        static Range pick(Modelled of, int length, int choice) {
            return new Range(of, choice % (of.bytes.length - length + 1), length);
        }

        /** Is the whole buffer half of the time. */
        static Range pick(Modelled of, int choice) {
            return pick(of, choice % 2 == 0 ? of.bytes.length : 1 + choice % of.bytes.length, choice / 7);
        }

        DeviceSlice use(Track track, boolean writes) {
            of.use(track, writes);
            return of.buffer.slice(offset, length);
        }

        byte[] read() {
            return Arrays.copyOfRange(of.bytes, offset, offset + length);
        }

        void write(byte[] bytes) {
            System.arraycopy(bytes, 0, of.bytes, offset, length);
        }
    }

    Interpreter(List<Device> devices, Consumer<DeviceStream> jolt, Runnable handOver) {
        this.devices = devices;
        this.jolt = jolt;
        this.handOver = handOver;
        for (Device device : devices) {
            adopt(device.defaultStream());
            adopt(device.newStream());
        }
    }

    /** Throws if any byte differs from the model's. Closes all that it opened if none does. */
    void run(List<Step> program) {
        for (Step step : program) {
            stepNumber++;
            perform(step);
        }
        for (Modelled buffer : buffers) {
            download(pick(open(buffer.buffer.device()), stepNumber), Range.pick(buffer, 0), 0);
            buffer.buffer.close();
        }
        List<Track> all = new ArrayList<>(tracks.values());
        Collections.shuffle(all, new Random(program.size()));
        for (Track track : all) {
            if (track.stream == null) {
                track.end.synchronize();
                track.end.close();
            } else {
                track.stream.synchronize();
                track.stream.close();
            }
        }
        marks.forEach(mark -> mark.event.close());
        finalChecks.forEach(Runnable::run);
    }

    private void perform(Step step) {
        Track track = pick(open(null), step.stream());
        DeviceStream stream = track.stream;
        switch (step.kind()) {
            case NEW_STREAM ->
                adopt(pick(devices, step.first()).newStream(pick(List.of(StreamPriority.values()), step.detail())));
            case CLOSE_STREAM -> close(track);
            case ALLOCATE -> allocate(track, step);
            case RECORD -> marks.add(new Mark(stream.record(), track.now()));
            case SYNCHRONIZE -> stream.synchronize();
            case EMPTY_CACHE -> stream.device().memory().emptyCache();
            case JOLT -> jolt.accept(stream);
            case HAND_OVER -> handOver.run();
            case WAIT, CLOSE_EVENT -> {
                if (!marks.isEmpty()) {
                    withEvent(track, step);
                }
            }
            default -> {
                if (!buffers.isEmpty()) {
                    withBuffer(step);
                }
            }
        }
    }

    private void withEvent(Track track, Step step) {
        Mark mark = pick(marks, step.first());
        if (step.kind() == Step.Kind.WAIT) {
            track.stream.waitFor(mark.event);
            track.learn(mark.clock);
        } else {
            marks.remove(mark);
            mark.event.close();
        }
    }

    private void withBuffer(Step step) {
        Modelled buffer = pick(buffers, step.first());
        Track track = pick(open(buffer.buffer.device()), step.stream());
        Range range = Range.pick(buffer, step.detail());
        switch (step.kind()) {
            case CLOSE_BUFFER -> {
                buffers.remove(buffer);
                buffer.buffer.close();
            }
            case FILL -> {
                track.stream.fill(range.use(track, true), (byte) step.second());
                range.write(Bytes.filled(range.length, (byte) step.second()));
            }
            case UPLOAD -> upload(track, range, step.second());
            case COPY -> copy(track, buffer, pick(buffers, step.second()), step.detail());
            case DOWNLOAD -> download(track, range, step.second());
            case DOWNLOAD_AND_BLOCK -> {
                byte[] seen = new byte[range.length];
                track.stream.copy(range.use(track, false), seen);
                expect(stepNumber, range.read(), seen);
            }
            default -> throw new IllegalArgumentException(step.toString());
        }
    }

    /** The first write may come from any stream, while the block's last owner is still using it. */
    private void allocate(Track home, Step step) {
        Modelled buffer = new Modelled(home, SIZES[step.first() % SIZES.length]);
        buffers.add(buffer);
        upload(pick(open(home.stream.device()), step.second()), Range.pick(buffer, 0), step.detail());
    }

    /** Each way lets go of the host's memory as early as it may. */
    private void upload(Track track, Range target, int way) {
        byte[] bytes = Bytes.pattern(stepNumber, target.length);
        target.write(bytes);
        DeviceSlice slice = target.use(track, true);
        switch (way % 3) {
            case 0 -> {
                track.stream.copy(bytes, slice);
                Arrays.fill(bytes, (byte) 0);
            }
            case 1 ->
                track.stream.copy(
                        ByteBuffer.allocateDirect(bytes.length).put(bytes).flip(), slice);
            default -> {
                try (HostBuffer host = pick(devices, way / 3).allocateHost(bytes.length)) {
                    host.write(ByteBuffer.wrap(bytes));
                    track.stream.copy(host, slice);
                }
            }
        }
    }

    private void download(Track track, Range source, int way) {
        byte[] wanted = source.read();
        byte[] seen = new byte[wanted.length];
        int step = stepNumber;
        if (way % 2 == 0) {
            ByteBuffer direct = ByteBuffer.allocateDirect(wanted.length);
            track.stream.copy(source.use(track, false), direct);
            finalChecks.add(() -> direct.get(seen));
        } else {
            HostBuffer host = track.stream.device().allocateHost(wanted.length);
            track.stream.copy(source.use(track, false), host);
            finalChecks.add(() -> {
                host.read(ByteBuffer.wrap(seen));
                host.close();
            });
        }
        finalChecks.add(() -> expect(step, wanted, seen));
    }

    /** The other buffer may be on any device, and either may be the source. */
    private void copy(Track track, Modelled near, Modelled other, int detail) {
        int length = Math.min(near.bytes.length, other.bytes.length) / (near == other ? 2 : 1);
        if (length == 0) {
            return;
        }
        Range one = Range.pick(near, length, near == other ? 0 : detail);
        Range two = Range.pick(other, length, near == other ? length : detail / 3);
        Range source = detail % 2 == 0 ? one : two;
        Range target = detail % 2 == 0 ? two : one;
        track.stream.copy(source.use(track, false), target.use(track, true));
        target.write(source.read());
    }

    private void adopt(DeviceStream stream) {
        Track track = tracks.computeIfAbsent(stream.device().id() + " " + stream.nativeHandle(), key -> new Track());
        assertThat(track.stream).as("another user of a new stream").isNull();
        track.stream = stream;
        track.checkouts++;
        if (track.end != null) {
            track.end.close();
        }
    }

    private void close(Track track) {
        if (track.stream.nativeHandle() != track.stream.device().defaultStream().nativeHandle()) {
            track.end = track.stream.record();
            track.stream.close();
            track.stream = null;
        }
    }

    /** Takes null for all devices. */
    private List<Track> open(Device device) {
        return tracks.values().stream()
                .filter(track -> track.stream != null && (device == null || track.stream.device() == device))
                .toList();
    }

    private static <T> T pick(List<T> choices, int number) {
        return choices.get(number % choices.size());
    }

    private static void expect(int step, byte[] wanted, byte[] seen) {
        assertThat(Arrays.mismatch(wanted, seen))
                .as("the first wrong byte of the download in step %d", step)
                .isEqualTo(-1);
    }
}
