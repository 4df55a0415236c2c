package io.accelport.benchmarks.memory;

import io.accelport.runtime.Accelport;
import io.accelport.runtime.Device;
import io.accelport.runtime.DeviceBuffer;
import io.accelport.runtime.DeviceStream;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** A cached allocation and its close. The threads share a device, and each has a stream. */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@SuppressWarnings("NullAway.Init") // JMH sets the fields.
public class AllocateBenchmark {
    @Param("4096")
    public int bytes;

    /** How many blocks stay live, each of up to 8 KiB. */
    @Param("1")
    public int live;

    /** Whether a free block lies between each two of them. */
    @Param("false")
    public boolean holes;

    private final List<DeviceBuffer> kept = new ArrayList<>();
    private DeviceStream stream;

    @State(Scope.Benchmark)
    public static class Shared {
        private final Accelport port = IdleDevice.open();
        private final Device device = port.device(IdleDevice.ID);
    }

    @Setup
    public void fill(Shared shared) {
        stream = shared.device.newStream();
        SplittableRandom random = new SplittableRandom(1);
        List<DeviceBuffer> between = new ArrayList<>();
        for (int i = 0; i < live; i++) {
            kept.add(stream.allocate(random.nextInt(1, 8193)));
            if (holes) {
                between.add(stream.allocate(random.nextInt(1, 8193)));
            }
        }
        between.forEach(DeviceBuffer::close);
    }

    /** Returning the buffer keeps the compiler from optimising its garbage away. */
    @Benchmark
    public DeviceBuffer allocateAndClose() {
        DeviceBuffer buffer = stream.allocate(bytes);
        buffer.close();
        return buffer;
    }
}
