package io.accelport.plugin.opencl;

import io.accelport.plugin.support.DriverErrors;
import io.accelport.plugin.support.Scratch;
import io.accelport.plugin.support.SignalGuard;
import io.accelport.plugin.support.backend.DriverSession;
import io.accelport.spi.DeviceGuardProvider;
import io.accelport.spi.DeviceProperties;
import io.accelport.spi.StreamPriority;
import java.util.List;
import java.util.concurrent.atomic.AtomicLongArray;

/** Gives each device a context of its own at its first use. OpenCL has no current device, so there is nothing to bind. */
final class OpenClDevices implements DeviceGuardProvider {
    private final OpenClApi api;
    private final DriverErrors errors;
    private final SignalGuard signals;
    private final List<DeviceFacts> facts;

    /** Shared with successors, and locked while a device opens. */
    private final AtomicLongArray contexts;

    OpenClDevices(DriverSession session, OpenClApi api, DriverErrors errors, List<DeviceFacts> facts) {
        this.api = api;
        this.errors = errors;
        this.facts = facts;
        signals = session.signals();
        contexts = session.shared("contexts", () -> new AtomicLongArray(facts.size()));
        for (int i = 0; i < facts.size(); i++) {
            int device = i;
            session.onLastClose(() -> release(device));
        }
    }

    DeviceFacts facts(int device) {
        return facts.get(device);
    }

    @Override
    public int count() {
        return facts.size();
    }

    @Override
    public DeviceProperties properties(int device) {
        return facts(device).properties();
    }

    @Override
    public long bind(int device) {
        context(device);
        return 0;
    }

    @Override
    public void restore(long token) {}

    @Override
    public long context(int device) {
        long context = contexts.get(device);
        return context != 0 ? context : open(device);
    }

    private long open(int device) {
        synchronized (contexts) {
            if (contexts.get(device) == 0) {
                try (Scratch scratch = Scratch.open()) {
                    long properties = list(
                            scratch,
                            OpenClApi.CL_CONTEXT_PLATFORM,
                            facts(device).platform(),
                            0);
                    long status = scratch.word();
                    long id = scratch.word(facts(device).id());
                    // Intel's driver starts its compiler here.
                    long context = signals.call(() -> api.clCreateContext(properties, 1, id, 0, 0, status));
                    errors.check(scratch.getInt(status), device, "clCreateContext");
                    contexts.set(device, context);
                }
            }
            return contexts.get(device);
        }
    }

    /** Creates an in-order queue. Any event may be timed, and OpenCL decides that for a whole queue. */
    long newQueue(int device, StreamPriority priority) {
        long context = context(device);
        boolean hinted = priority != StreamPriority.NORMAL && facts(device).hasPriorities();
        try (Scratch scratch = Scratch.open()) {
            long properties = list(
                    scratch,
                    OpenClApi.CL_QUEUE_PROPERTIES,
                    OpenClApi.CL_QUEUE_PROFILING_ENABLE,
                    hinted ? OpenClApi.CL_QUEUE_PRIORITY_KHR : 0,
                    priority == StreamPriority.HIGH
                            ? OpenClApi.CL_QUEUE_PRIORITY_HIGH_KHR
                            : OpenClApi.CL_QUEUE_PRIORITY_LOW_KHR,
                    0);
            long status = scratch.word();
            long queue = api.clCreateCommandQueueWithProperties(
                    context, facts(device).id(), properties, status);
            errors.check(scratch.getInt(status), device, "clCreateCommandQueueWithProperties");
            return queue;
        }
    }

    static long list(Scratch scratch, long... words) {
        long address = scratch.allocate(words.length * Long.BYTES);
        for (int i = 0; i < words.length; i++) {
            scratch.putLong(address + (long) i * Long.BYTES, words[i]);
        }
        return address;
    }

    private void release(int device) {
        long context = contexts.getAndSet(device, 0);
        if (context != 0) {
            errors.check(signals.call(() -> api.clReleaseContext(context)), device, "clReleaseContext");
        }
    }
}
