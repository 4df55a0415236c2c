package io.accelport.prove;

import io.accelport.runtime.Device;
import io.accelport.runtime.DeviceBuffer;
import io.accelport.runtime.DeviceStream;
import io.accelport.spi.ByteSizes;
import io.accelport.spi.DeviceKind;
import io.accelport.spi.OutOfDeviceMemoryException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Allocates and writes until the card is full, and then sees that nothing was lost and that the memory comes back. */
final class FillStep {
    private static final int PIECES = 64;

    private FillStep() {}

    static Outcome run(Device device) {
        if (device.properties().kind().equals(Optional.of(DeviceKind.CPU))) {
            return Outcome.skipped("The device's memory is the host's, and filling that would end other processes.");
        }
        long piece = device.properties().totalBytes() / PIECES;
        DeviceStream stream = device.defaultStream();
        List<DeviceBuffer> buffers = new ArrayList<>();
        try {
            while (buffers.size() <= PIECES) {
                DeviceBuffer buffer = stream.allocate(piece);
                buffers.add(buffer);
                stream.fill(buffer, (byte) buffers.size());
            }
            return Outcome.failed("The device gave more memory than it says that it has.");
        } catch (OutOfDeviceMemoryException full) {
            byte[] last = new byte[1];
            for (int i = 0; i < buffers.size(); i++) {
                stream.copy(buffers.get(i).slice(piece - 1, 1), last);
                Expect.same("The end of buffer " + i + " on the full card", new byte[] {(byte) (i + 1)}, last);
            }
        } finally {
            buffers.forEach(DeviceBuffer::close);
        }
        long held = piece * buffers.size();
        // The cached pieces must go back to the driver for this.
        stream.allocate(Math.min(
                        held / 2, device.properties().maxAllocationBytes().orElse(held)))
                .close();
        return Outcome.passed(
                "It held " + ByteSizes.format(held) + ", refused more, and then served one large buffer.");
    }
}
