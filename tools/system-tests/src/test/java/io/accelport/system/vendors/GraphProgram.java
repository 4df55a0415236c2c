package io.accelport.system.vendors;

import static org.assertj.core.api.Assertions.assertThat;

import io.accelport.runtime.Device;
import io.accelport.runtime.DeviceBuffer;
import io.accelport.runtime.DeviceEvent;
import io.accelport.runtime.DeviceGraph;
import io.accelport.runtime.DeviceSlice;
import io.accelport.runtime.DeviceStream;
import io.accelport.runtime.HostBuffer;
import io.accelport.runtime.Kernel;
import io.accelport.runtime.KernelScalar;
import io.accelport.runtime.MemoryPool;
import io.accelport.spi.kernel.Gemm;
import io.accelport.spi.kernel.LaunchShape;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;

/** A seeded program of three routines, which run in a random order, on random streams and with changing scalars. */
final class GraphProgram implements AutoCloseable {
    private static final int SIZE = 4096;
    private static final int SIDE = 8;
    private static final int MATRIX_BYTES = SIDE * SIDE * Float.BYTES;
    private static final int ROUTINES = 3;
    private static final int ROUNDS = 12;

    private final Random random;
    private final Kernel invert;
    private final boolean multiplies;
    private final int alignment;
    private final List<DeviceStream> streams;
    private final DeviceStream branch;
    private final List<DeviceBuffer> buffers = new ArrayList<>();
    private final List<DeviceBuffer> matrices = new ArrayList<>();
    private final HostBuffer host;
    private final MemoryPool pool;
    private final List<KernelScalar> counts = List.of(KernelScalar.ofLong(0), KernelScalar.ofLong(0));
    private final List<DeviceGraph> graphs = new ArrayList<>();

    private GraphProgram(Device device, Kernel invert, boolean multiplies, long seed) {
        this.invert = invert;
        this.multiplies = multiplies;
        random = new Random(seed * 0x9e3779b97f4a7c15L);
        alignment = seed % 3 == 0 ? 1 : 64;
        streams = List.of(device.newStream(), device.newStream());
        branch = device.newStream();
        host = device.allocateHost(SIZE);
        host.asByteBuffer().put(bytes());
        pool = device.memory().newPool();
        for (int i = 0; i < 3; i++) {
            buffers.add(streams.get(0).upload(bytes()));
            float[] values = new float[SIDE * SIDE];
            for (int at = 0; at < values.length; at++) {
                values[at] = random.nextInt(9) - 4;
            }
            matrices.add(streams.get(0).upload(values));
        }
    }

    /** Fails unless each program gives the same bytes replayed as launched. Returns how many graphs were native. */
    static long check(Device device, Kernel invert, boolean multiplies) {
        long nativeGraphs = 0;
        for (long seed = 1; seed <= Integer.getInteger("accelport.graphPrograms", 12); seed++) {
            try (GraphProgram launched = new GraphProgram(device, invert, multiplies, seed);
                    GraphProgram replayed = new GraphProgram(device, invert, multiplies, seed)) {
                assertThat(replayed.run(true)).as("seed %d on %s", seed, device).isEqualTo(launched.run(false));
                nativeGraphs +=
                        replayed.graphs.stream().filter(DeviceGraph::isNative).count();
            }
        }
        return nativeGraphs;
    }

    private byte[] run(boolean replays) {
        List<Consumer<DeviceStream>> routines = new ArrayList<>();
        DeviceStream last = streams.get(0);
        for (int i = 0; i < ROUTINES; i++) {
            Consumer<DeviceStream> routine = steps(1 + random.nextInt(12), true);
            if (replays) {
                DeviceGraph graph = i == 0 ? last.capture(routine) : last.capture(pool, routine);
                graphs.add(graph);
                routine = stream -> stream.launch(graph);
            }
            routines.add(routine);
        }
        ByteArrayOutputStream seen = new ByteArrayOutputStream();
        for (int round = 1; round <= ROUNDS; round++) {
            DeviceStream stream = pick(streams);
            stream.waitFor(last);
            pick(counts).set(random.nextInt(SIZE / 2));
            pick(routines).accept(stream);
            last = stream;
            // Between two looks several replays are queued at once, each with its own scalars.
            if (round % 4 == 0) {
                buffers.forEach(buffer -> seen.writeBytes(stream.downloadBytes(buffer)));
                byte[] onHost = new byte[SIZE];
                host.asByteBuffer().get(onHost);
                seen.writeBytes(onHost);
                host.asByteBuffer().put(bytes(), 0, SIZE / 2);
            }
        }
        return seen.toByteArray();
    }

    private Consumer<DeviceStream> steps(int count, boolean mayBranch) {
        Consumer<DeviceStream> all = step(mayBranch);
        return count == 1 ? all : all.andThen(steps(count - 1, mayBranch));
    }

    private Consumer<DeviceStream> step(boolean mayBranch) {
        int length = 1 + random.nextInt(SIZE / 2);
        int which = random.nextInt(buffers.size());
        DeviceSlice source = buffers.get((which + 1) % buffers.size()).slice(offset(), length);
        DeviceSlice half = buffers.get(which).slice(offset(), SIZE / 2);
        DeviceSlice target = half.slice(0, length);
        LaunchShape shape = LaunchShape.grid(1 + random.nextInt(3));
        KernelScalar count = pick(counts);
        int number = random.nextInt(256);
        int onHost = offset();
        return switch (random.nextInt(mayBranch ? 9 : 8)) {
            case 0 -> on -> on.fill(target, (byte) number);
            case 1 -> on -> on.copy(source, target);
            case 2 -> on -> on.launch(invert, shape, target, (long) length);
            case 3 -> on -> on.launch(invert, shape, half, count);
            case 4 -> on -> on.copy(host.slice(onHost, length), target);
            case 5 -> on -> on.copy(source, host.slice(onHost, length));
            case 6 ->
                on -> {
                    try (DeviceBuffer scratch = on.allocate(length)) {
                        on.copy(source, scratch);
                        on.launch(invert, shape, scratch, (long) length);
                        on.copy(scratch, target);
                    }
                };
            case 7 ->
                on -> {
                    if (multiplies) {
                        Gemm gemm = Gemm.builder(SIDE, SIDE, SIDE)
                                .alpha(number)
                                .beta(0.5f)
                                .build();
                        on.gemm(gemm, matrices.get(0), matrices.get(1), matrices.get(2));
                    }
                    on.copy(matrices.get(2), half.slice(0, MATRIX_BYTES));
                };
            default -> onBranch(steps(1 + random.nextInt(3), false));
        };
    }

    private Consumer<DeviceStream> onBranch(Consumer<DeviceStream> work) {
        return on -> {
            try (DeviceEvent fork = on.record()) {
                branch.waitFor(fork);
            }
            work.accept(branch);
            on.waitFor(branch);
        };
    }

    private int offset() {
        return random.nextInt(SIZE / 2) / alignment * alignment;
    }

    private byte[] bytes() {
        byte[] bytes = new byte[SIZE];
        random.nextBytes(bytes);
        return bytes;
    }

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    @Override
    public void close() {
        graphs.forEach(DeviceGraph::close);
        buffers.forEach(DeviceBuffer::close);
        matrices.forEach(DeviceBuffer::close);
        pool.close();
        host.close();
        branch.close();
        streams.forEach(DeviceStream::close);
    }
}
