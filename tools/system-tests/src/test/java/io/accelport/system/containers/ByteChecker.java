package io.accelport.system.containers;

import io.accelport.runtime.Accelport;
import io.accelport.runtime.DeviceBuffer;
import io.accelport.runtime.DeviceStream;
import java.util.Arrays;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.osgi.framework.BundleActivator;
import org.osgi.framework.BundleContext;
import org.osgi.framework.FrameworkUtil;

/** The application in a container: it keeps weights on the host, and reads them back through new memory without rest. */
public final class ByteChecker implements BundleActivator {
    private final AtomicLong checks = new AtomicLong();
    private volatile String verdict = "every byte is right";
    private volatile boolean stopped;
    private Thread thread;

    @Override
    public void start(BundleContext context) {
        Accelport port = context.getService(context.getServiceReference(Accelport.class));
        byte[] expected = new byte[1 << 16];
        new Random(1).nextBytes(expected);
        DeviceStream stream = port.device("host:0").newStream();
        DeviceBuffer weights = stream.allocate(expected.length);
        stream.copy(expected, weights);
        thread = new Thread(() -> {
            try (stream;
                    weights) {
                while (!stopped) {
                    check(stream, weights, expected);
                    LockSupport.parkNanos(1_000_000);
                }
            }
        });
        thread.start();
        context.registerService(
                Object.class,
                this,
                FrameworkUtil.asDictionary(
                        Map.of("osgi.command.scope", "checker", "osgi.command.function", "verdict")));
    }

    private void check(DeviceStream stream, DeviceBuffer weights, byte[] expected) {
        byte[] seen = new byte[expected.length];
        try (DeviceBuffer work = stream.allocate(seen.length)) {
            stream.copy(weights, work);
            stream.copy(work, seen);
            if (!Arrays.equals(seen, expected)) {
                verdict = "the bytes have changed";
            }
        } catch (RuntimeException | LinkageError e) {
            verdict = e.toString();
        }
        checks.incrementAndGet();
    }

    /** Waits for a check that began after this call. */
    public String verdict() {
        long enough = checks.get() + 2;
        while (checks.get() < enough && thread.isAlive()) {
            LockSupport.parkNanos(1_000_000);
        }
        return thread.isAlive() ? verdict : "the checker has died";
    }

    @Override
    public void stop(BundleContext context) throws InterruptedException {
        stopped = true;
        thread.join();
    }
}
