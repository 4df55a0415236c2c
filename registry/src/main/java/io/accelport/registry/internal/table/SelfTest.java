package io.accelport.registry.internal.table;

import io.accelport.spi.AllocatorHooks;
import io.accelport.spi.DriverException;
import io.accelport.spi.HostMemory;
import io.accelport.spi.HostRegion;
import io.accelport.spi.OutOfDeviceMemoryException;
import io.accelport.spi.StreamPriority;
import io.accelport.spi.StreamProvider;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;

/** Moves a few bytes through a successor before it gets anyone's work. It touches only devices that are open already. */
final class SelfTest {
    private static final int HALF = GatedResources.SELF_TEST_BYTES / 2;

    private final AllocatorHooks memory;
    private final StreamProvider streams;
    private final int device;

    private SelfTest(OpenBackend successor, int device) {
        this.memory = successor.memory();
        this.streams = successor.streams();
        this.device = device;
    }

    /**
     * Throws if the successor fails.
     *
     * @param selfTestMemory see {@link GatedResources#allocateForSelfTest}
     * @param memoryIsValid false for a successor that does not share its predecessor's handles, and so allocates its own
     */
    static void run(OpenBackend successor, Map<Integer, Long> selfTestMemory, boolean memoryIsValid) {
        for (Map.Entry<Integer, Long> testAddress : selfTestMemory.entrySet()) {
            int device = testAddress.getKey();
            if (device < successor.deviceCount()) {
                long token = successor.devices().bind(device);
                try {
                    SelfTest test = new SelfTest(successor, device);
                    if (memoryIsValid) {
                        test.onOwnStream(testAddress.getValue());
                    } else {
                        test.inOwnMemory();
                    }
                } finally {
                    successor.devices().restore(token);
                }
            }
        }
    }

    private void inOwnMemory() {
        long address;
        try {
            address = memory.allocate(device, GatedResources.SELF_TEST_BYTES);
        } catch (OutOfDeviceMemoryException predecessorFillsIt) {
            onOwnStream(0);
            return;
        }
        try {
            onOwnStream(address);
        } finally {
            memory.free(device, address, GatedResources.SELF_TEST_BYTES);
        }
    }

    private void onOwnStream(long address) {
        long stream = streams.createStream(device, StreamPriority.NORMAL);
        try {
            if (address == 0) {
                awaitByEvent(stream);
            } else {
                roundTrip(stream, address);
            }
        } finally {
            streams.destroyStream(device, stream);
        }
    }

    private void roundTrip(long stream, long address) {
        // The self-test allocation still holds an earlier test's bytes, so the same ones again would prove nothing.
        byte[] pattern = new byte[HALF];
        ThreadLocalRandom.current().nextBytes(pattern);
        HostRegion host = HostRegion.at(HostMemory.allocate(2 * HALF, 64), 2 * HALF);
        try {
            host.window(0, 2 * HALF).put(pattern).put(new byte[HALF]);
            memory.upload(device, stream, host.slice(0, HALF), address);
            memory.copy(device, stream, address, address + HALF, HALF);
            memory.download(device, stream, address + HALF, host.slice(HALF, HALF));
            awaitByEvent(stream);
            if (!host.window(HALF, HALF).equals(ByteBuffer.wrap(pattern))) {
                throw new DriverException("Its self-test read back wrong bytes from device " + device + ".");
            }
        } finally {
            // If this wait fails, a copy may still be running, and the memory is better lost than freed.
            streams.synchronizeStream(device, stream);
            HostMemory.free(host.address());
        }
    }

    private void awaitByEvent(long stream) {
        long event = streams.createEvent(device, false);
        try {
            event = streams.record(device, event, stream);
            streams.synchronizeEvent(device, event);
            if (!streams.isFinished(device, event)) {
                throw new DriverException("In its self-test an event was unfinished after a wait for it.");
            }
        } finally {
            streams.destroyEvent(device, event);
        }
    }
}
