package io.accelport.examples.roundtrip;

import io.accelport.runtime.Accelport;
import io.accelport.runtime.Device;
import io.accelport.runtime.DeviceBuffer;
import io.accelport.runtime.DeviceStream;
import java.util.Arrays;
import picocli.CommandLine.Command;

/** Copies four numbers to the best device, clears the last two there, and copies them back. */
@Command(name = "round-trip", description = "Copy values to the best device and back.")
public final class RoundTrip implements Runnable {
    @Override
    public void run() {
        float[] values = {1, 2, 3, 4};
        try (Accelport port = Accelport.open()) {
            Device device = port.preferredDevice(); // or port.device("cuda:0")
            try (DeviceStream stream = device.newStream();
                    DeviceBuffer buffer = stream.allocate(4L * values.length)) {
                stream.copy(values, buffer);
                stream.fill(buffer.slice(8, 8), (byte) 0);
                stream.copy(buffer, values);
            }
            System.out.println(device + " " + Arrays.toString(values)); // host:0 [1.0, 2.0, 0.0, 0.0]
        }
    }
}
