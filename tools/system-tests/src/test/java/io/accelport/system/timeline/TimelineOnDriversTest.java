package io.accelport.system.timeline;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.management.ThreadMXBean;
import io.accelport.doubles.DriverDouble;
import io.accelport.doubles.RealRuntime;
import io.accelport.doubles.Vendor;
import io.accelport.runtime.Accelport;
import io.accelport.runtime.Device;
import io.accelport.runtime.DeviceBuffer;
import io.accelport.runtime.DeviceEvent;
import io.accelport.runtime.DeviceGraph;
import io.accelport.runtime.DeviceStream;
import io.accelport.runtime.NamedRange;
import io.accelport.runtime.Timeline;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** One program's timeline on each backend. */
@Tag("slow")
public class TimelineOnDriversTest {
    /** Some drivers give times in whole microseconds, and others as a float. */
    private static final long ROUNDING_NANOS = 5000;

    static Accelport open(DriverDouble driver, Map<String, String> more) {
        return Accelport.open(options -> {
            String type = driver.vendor().type();
            driver.options().forEach((name, value) -> options.backendOption(type, name, value));
            more.forEach((name, value) -> options.backendOption(type, name, value));
        });
    }

    public static void main(String[] device) throws IOException {
        try (Accelport port = Accelport.open()) {
            check(port, port.device(device[0]));
        }
    }

    @Test
    void onTheHost() throws IOException {
        main(new String[] {"host:0"});
    }

    @ParameterizedTest
    @EnumSource
    void onTheFakeDrivers(Vendor vendor) throws IOException {
        try (DriverDouble driver = DriverDouble.of(vendor)) {
            try (Accelport port = open(driver, Map.of())) {
                check(port, port.device(vendor.type() + ":0"));
            }
            driver.assertClean();
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"POCL", "INTEL", "HIP"})
    void onTheRealRuntimes(RealRuntime runtime) {
        runtime.runMain(Map.of(), TimelineOnDriversTest.class, runtime.type() + ":0");
    }

    @Test
    void aRangeThatNothingRecordsMakesNoGarbage() {
        try (Accelport port = Accelport.open()) {
            DeviceStream stream = port.device("host:0").defaultStream();
            try (Timeline timeline = port.recordTimeline()) {
                stream.range("seen").close();
            }
            ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
            long before = threads.getCurrentThreadAllocatedBytes();
            for (int i = 0; i < 10_000; i++) {
                stream.range("unseen").close();
            }
            assertThat(threads.getCurrentThreadAllocatedBytes() - before).isLessThan(10_000);
        }
    }

    private static void check(Accelport port, Device device) throws IOException {
        Trace trace;
        try (DeviceStream first = device.newStream();
                DeviceStream second = device.newStream();
                Timeline timeline = port.recordTimeline()) {
            try (DeviceBuffer source = first.upload(new byte[1 << 20]);
                    DeviceBuffer target = second.allocate(1 << 20);
                    DeviceGraph graph = first.capture(on -> on.fill(source, (byte) 7))) {
                try (NamedRange range = first.range("produce")) {
                    first.fill(source, (byte) 1);
                    first.launch(graph);
                }
                try (DeviceEvent produced = first.record()) {
                    second.waitFor(produced);
                    second.copy(source, target);
                    produced.synchronize();
                }
                assertThat(second.downloadBytes(target.slice(0, 16))).containsOnly(7);
                device.synchronize();
            }
            trace = Trace.of(timeline);
        }

        String id = device.toString();
        assertThat(trace.fact("untimed")).isZero();
        assertThat(trace.calls().stream().map(Trace::name))
                .containsExactly(
                        "allocate",
                        "upload",
                        "allocate",
                        "capture",
                        "produce",
                        "fill",
                        "graph",
                        "waitFor",
                        "copy",
                        "synchronize",
                        "download",
                        "synchronize",
                        "free",
                        "free");
        assertThat(trace.in(id).stream().map(work -> work.get("tid")).distinct())
                .hasSize(2);
        List<String> order = List.of("upload", "fill", "graph", "copy", "download");
        for (int i = 0; i < order.size(); i++) {
            JsonNode work = trace.first(id, order.get(i));
            assertThat(Trace.start(work)).isGreaterThanOrEqualTo(Trace.start(trace.first("JVM threads", order.get(i))));
            if (i > 0) {
                assertThat(Trace.start(work) + ROUNDING_NANOS)
                        .as(order.get(i))
                        .isGreaterThanOrEqualTo(Trace.end(trace.first(id, order.get(i - 1))));
            }
        }
        assertThat(Trace.end(trace.first(id, "download"))).isGreaterThan(Trace.start(trace.first(id, "upload")));
    }
}
