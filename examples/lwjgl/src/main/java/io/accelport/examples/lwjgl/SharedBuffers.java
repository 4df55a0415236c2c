package io.accelport.examples.lwjgl;

import io.accelport.runtime.Accelport;
import io.accelport.runtime.Device;
import io.accelport.runtime.DeviceBuffer;
import io.accelport.runtime.DeviceStream;
import io.accelport.spi.AccelportException;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import org.lwjgl.system.Configuration;

/** Hands a buffer to a kernel that LWJGL launches, and takes LWJGL's result back. Neither is copied on the device. */
public final class SharedBuffers {
    private SharedBuffers() {}

    public static void main(String[] args) {
        try (Accelport port = Accelport.open()) {
            Device device = port.device("opencl:0");
            System.out.println(device + " " + Arrays.toString(square(device, new int[] {1, 2, 3, 4})));
        } catch (AccelportException e) {
            System.err.println("error: " + e.getMessage());
            System.exit(1);
        }
    }

    static int[] square(Device device, int[] values) {
        // LWJGL's default name exists only where the development package is installed.
        Configuration.OPENCL_LIBRARY_NAME.set("libOpenCL.so.1");
        long bytes = (long) Integer.BYTES * values.length;
        int[] squares = new int[values.length];
        CompletableFuture<Boolean> givenBack = new CompletableFuture<>();
        try (Squares library = new Squares(device.nativeContext());
                DeviceStream stream = device.newStream();
                DeviceBuffer ours = stream.allocate(bytes)) {
            stream.copy(values, ours);

            // The library queues its kernel on our stream, behind the upload, so nobody waits.
            stream.recordUse(ours);
            long result = library.square(stream.nativeHandle(), ours.address(), values.length);

            try (DeviceBuffer theirs = stream.borrow(result, bytes, () -> {
                library.free(result);
                givenBack.complete(true);
            })) {
                stream.copy(theirs, squares);
            }
            // The release action needs the library and the context, so it must run before they close.
            givenBack.join();
        }
        return squares;
    }
}
