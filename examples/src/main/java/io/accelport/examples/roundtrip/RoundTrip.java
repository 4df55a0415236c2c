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
        try (Accelport port = Accelport.open()) {
            Device device = port.preferredDevice(); // or port.device("cuda:0")
            try (DeviceStream stream = device.newStream();
                    DeviceBuffer buffer = stream.upload(new float[] {1, 2, 3, 4})) {
                stream.fill(buffer.slice(8, 8), (byte) 0);
                System.out.println(device + " " + Arrays.toString(stream.downloadFloats(buffer)));
            }
        }
    }
}
