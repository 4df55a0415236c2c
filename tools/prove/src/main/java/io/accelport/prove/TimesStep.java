package io.accelport.prove;

import io.accelport.runtime.Accelport;
import io.accelport.runtime.Device;
import io.accelport.runtime.DeviceBuffer;
import io.accelport.runtime.DeviceGraph;
import io.accelport.runtime.DeviceStream;
import io.accelport.runtime.HostBuffer;
import io.accelport.runtime.Kernel;
import io.accelport.runtime.KernelModule;
import io.accelport.runtime.LaunchArguments;
import io.accelport.spi.AllocatorHooks;
import io.accelport.spi.Backend;
import io.accelport.spi.BackendContext;
import io.accelport.spi.HostRegion;
import io.accelport.spi.StreamPriority;
import io.accelport.spi.kernel.KernelArguments;
import io.accelport.spi.kernel.KernelImage;
import io.accelport.spi.kernel.Kernels;
import io.accelport.spi.kernel.LaunchShape;
import io.accelport.spi.memory.VirtualMemory;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/**
 * Times Accelport's API beside the bare driver calls. Those are made through a second backend of the plugin, with the
 * device bound once and with none of the core's checks, tracking or caching.
 */
final class TimesStep {
    private static final int SMALL = 4 << 10;
    private static final int LARGE = 64 << 20;
    private static final int WARM_UP_BUFFERS = 16;
    private static final int WARM_UP_BYTES = 12 << 20;

    /** About one step of a decoder. */
    private static final int GRAPH_LAUNCHES = 76;

    private static final LaunchShape ONE_BLOCK = LaunchShape.grid(1);

    private final Stopwatch stopwatch = new Stopwatch();
    private final String type;
    private final Backend bare;
    private final AllocatorHooks memory;
    private final long bareStream;

    private TimesStep(String type, Backend bare) {
        this.type = type;
        this.bare = bare;
        memory = bare.memory();
        bareStream = bare.streams().createStream(0, StreamPriority.NORMAL);
    }

    static Outcome run(String type) {
        try (Backend bare = DeviceStep.provider(type).open(BackendContext.of(options(type)))) {
            long token = bare.devices().bind(0);
            try {
                return new TimesStep(type, bare).measure();
            } finally {
                bare.devices().restore(token);
            }
        }
    }

    /** Returns the options that the core would find, so that both sides use the same library and binding. */
    private static Map<String, String> options(String type) {
        Map<String, String> options = new HashMap<>();
        String variable = "ACCELPORT_" + type.toUpperCase(Locale.ROOT) + "_";
        System.getenv().forEach((name, value) -> {
            if (name.startsWith(variable)) {
                options.put(name.substring(variable.length()).toLowerCase(Locale.ROOT), value);
            }
        });
        String property = "accelport." + type + ".";
        for (String name : System.getProperties().stringPropertyNames()) {
            if (name.startsWith(property)) {
                options.put(name.substring(property.length()), System.getProperty(name));
            }
        }
        return options;
    }

    private Outcome measure() {
        long address = memory.allocate(0, 2L * LARGE + memory.padding());
        try (Accelport port = Accelport.open();
                DeviceStream stream = port.device(type + ":0").newStream();
                DeviceBuffer buffer = stream.allocate(2L * LARGE)) {
            bare.capability(Kernels.class).ifPresent(kernels -> launches(kernels, stream, buffer, address));
            stopwatch.compare("Wait for an idle stream", 1000, stream::synchronize, this::bareWait);
            copies(stream, buffer, address);
            stopwatch.compare(
                    "Allocate and free 1 MiB",
                    100,
                    () -> stream.allocate(1 << 20).close(),
                    () -> memory.free(0, memory.allocate(0, 1 << 20), 1 << 20));
        }
        warmUp("");
        if (bare.capability(VirtualMemory.class).isPresent()) {
            warmUp("expandable_segments:True");
        }
        if (bare.capability(VirtualMemory.class)
                .filter(VirtualMemory::mapsPageTwice)
                .isPresent()) {
            warmUp("backend:stitched");
        }
        memory.free(0, address, 2L * LARGE + memory.padding());
        bare.streams().destroyStream(0, bareStream);
        return Outcome.passed(
                        "Each time is the median of rounds in which the two sides take turns. The bare side is the"
                                + " plugin's driver calls, without the core.")
                .with(stopwatch.rows());
    }

    private void bareWait() {
        bare.streams().synchronizeStream(0, bareStream);
    }

    private void launches(Kernels kernels, DeviceStream stream, DeviceBuffer buffer, long address) {
        Optional<KernelImage> image = kernels.selfTestImage();
        if (image.isEmpty()) {
            return;
        }
        long bareModule = kernels.loadModule(0, image.get());
        long bareKernel = kernels.findKernel(0, bareModule, Kernels.SELF_TEST_KERNEL);
        KernelArguments bareArguments = new OneByte(address);
        Runnable bareLaunch = () -> kernels.launch(0, bareStream, bareKernel, ONE_BLOCK, bareArguments);
        try (KernelModule module = stream.device().loadModule(image.get())) {
            Kernel kernel = module.kernel(Kernels.SELF_TEST_KERNEL);
            LaunchArguments arguments = new LaunchArguments().add(buffer).addLong(1);
            Runnable launch = () -> stream.launch(kernel, ONE_BLOCK, arguments);
            stopwatch.compare("Queue a launch", 200, launch, bareLaunch, () -> {
                stream.synchronize();
                bareWait();
            });
            compareWaiting("Launch and wait", 100, stream, launch, bareLaunch);
            try (DeviceGraph graph = stream.capture(on -> repeat(launch))) {
                compareWaiting(
                        "Replay " + GRAPH_LAUNCHES + " launches and wait, beside single bare launches",
                        5,
                        stream,
                        () -> stream.launch(graph),
                        () -> repeat(bareLaunch));
            }
        }
        kernels.unloadModule(0, bareModule);
    }

    private static void repeat(Runnable launch) {
        for (int i = 0; i < GRAPH_LAUNCHES; i++) {
            launch.run();
        }
    }

    private void copies(DeviceStream stream, DeviceBuffer buffer, long address) {
        try (HostBuffer host = stream.device().allocateHost(LARGE)) {
            for (int bytes : new int[] {SMALL, LARGE}) {
                String size = bytes == SMALL ? " 4 KiB" : " 64 MiB";
                int calls = bytes == SMALL ? 100 : 1;
                HostRegion region = HostRegion.at(host.address(), bytes);
                var hostPart = host.slice(0, bytes);
                var first = buffer.slice(0, bytes);
                var second = buffer.slice(LARGE, bytes);
                compareWaiting(
                        "Upload" + size + " and wait",
                        calls,
                        stream,
                        () -> stream.copy(hostPart, first),
                        () -> memory.upload(0, bareStream, region, address));
                compareWaiting(
                        "Download" + size + " and wait",
                        calls,
                        stream,
                        () -> stream.copy(first, hostPart),
                        () -> memory.download(0, bareStream, address, region));
                compareWaiting(
                        "Copy" + size + " on the device and wait",
                        calls,
                        stream,
                        () -> stream.copy(first, second),
                        () -> memory.copy(0, bareStream, address, address + LARGE, bytes));
            }
        }
    }

    private void compareWaiting(String what, int calls, DeviceStream stream, Runnable queue, Runnable bareQueue) {
        stopwatch.compare(
                what,
                calls,
                () -> {
                    queue.run();
                    stream.synchronize();
                },
                () -> {
                    bareQueue.run();
                    bareWait();
                });
    }

    /** Allocates from an empty cache, so that each byte has to come from the driver. */
    private void warmUp(String settings) {
        try (Accelport port = Accelport.open(options -> options.settings(settings))) {
            Device device = port.device(type + ":0");
            List<DeviceBuffer> buffers = new ArrayList<>();
            List<Long> addresses = new ArrayList<>();
            stopwatch.compare(
                    "Allocate 12 MiB while the cache warms up" + (settings.isEmpty() ? "" : ", with " + settings),
                    WARM_UP_BUFFERS,
                    () -> buffers.add(device.defaultStream().allocate(WARM_UP_BYTES)),
                    () -> addresses.add(memory.allocate(0, WARM_UP_BYTES)),
                    () -> {
                        buffers.forEach(DeviceBuffer::close);
                        buffers.clear();
                        device.memory().emptyCache();
                        addresses.forEach(address -> memory.free(0, address, WARM_UP_BYTES));
                        addresses.clear();
                    });
        }
    }

    /** The self-test kernel's arguments for one byte. */
    private record OneByte(long address) implements KernelArguments {
        @Override
        public int count() {
            return 2;
        }

        @Override
        public Kind kind(int index) {
            return index == 0 ? Kind.ADDRESS : Kind.INT64;
        }

        @Override
        public long bits(int index) {
            return index == 0 ? address : 1;
        }

        @Override
        public long extent(int index) {
            return index == 0 ? 1 : 0;
        }
    }
}
