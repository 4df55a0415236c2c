package io.accelport.benchmarks.lookup;

import io.accelport.runtime.Accelport;
import io.accelport.runtime.Device;
import io.accelport.runtime.DeviceStream;
import io.accelport.runtime.Guard;
import io.accelport.spi.DeviceType;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** ScanResult a backend, and guards inside a guard of the same stream. */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@SuppressWarnings("NullAway.Init") // JMH sets the fields.
public class LookupBenchmark {
    private static final DeviceType HOST = DeviceType.of("host");
    private static final ThreadLocal<Object> LOCAL = ThreadLocal.withInitial(Object::new);

    private final Accelport port = Accelport.open();
    private final Device device = port.device(HOST, 0);
    private final DeviceStream stream = device.defaultStream();
    private Guard outer;

    @Setup(Level.Iteration)
    public void enter() {
        outer = stream.guard();
    }

    @TearDown(Level.Iteration)
    public void leave() {
        outer.close();
    }

    @TearDown
    public void close() {
        port.close();
    }

    @Benchmark
    public Object threadLocal() {
        return LOCAL.get();
    }

    @Benchmark
    public Device lookup() {
        return port.device(HOST, 0);
    }

    @Benchmark
    public Guard deviceGuard() {
        try (Guard guard = device.guard()) {
            return guard;
        }
    }

    @Benchmark
    public Guard streamGuard() {
        try (Guard guard = stream.guard()) {
            return guard;
        }
    }
}
