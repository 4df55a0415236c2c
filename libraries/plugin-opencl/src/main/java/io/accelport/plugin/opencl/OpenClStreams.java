package io.accelport.plugin.opencl;

import static io.accelport.plugin.opencl.CommandEvents.isRecorded;

import io.accelport.plugin.support.Binding;
import io.accelport.plugin.support.DriverErrors;
import io.accelport.plugin.support.Scratch;
import io.accelport.plugin.support.backend.DriverCallback;
import io.accelport.plugin.support.backend.DriverSession;
import io.accelport.spi.StreamPriority;
import io.accelport.spi.StreamProvider;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.function.LongSupplier;

/**
 * Streams are in-order command queues, and a recorded event is the {@code cl_event} of a marker.
 * An event that was never recorded is an odd number, which no {@code cl_event} is.
 */
final class OpenClStreams implements StreamProvider {
    private final OpenClApi api;
    private final DriverErrors errors;
    private final OpenClDevices devices;
    private final CommandEvents events;
    private final QueueTails tails;
    private final AtomicLongArray defaultQueues;
    private final AtomicLong unrecordedEvents;
    private final Binding binding;
    private final boolean callsBack;

    OpenClStreams(DriverSession session, OpenClApi api, DriverErrors errors, OpenClDevices devices) {
        this.api = api;
        this.errors = errors;
        this.devices = devices;
        binding = session.library().binding();
        callsBack = session.library().has("clSetEventCallback");
        events = new CommandEvents(api, errors);
        tails = new QueueTails(session, events, devices.count());
        defaultQueues = session.shared("defaultQueues", () -> new AtomicLongArray(devices.count()));
        unrecordedEvents = session.shared("unrecordedEvents", () -> new AtomicLong(1));
        for (int i = 0; i < devices.count(); i++) {
            int device = i;
            session.onLastClose(() -> tails.queues(device).forEach(queue -> destroyStream(device, queue)));
        }
    }

    /** Queues a command and starts it. */
    void submit(int device, long queue, String call, CommandEvents.Command command) {
        submit(device, queue, () -> events.enqueue(device, call, command));
    }

    /** The same, for a function that queues a command and returns its event. */
    void submit(int device, long queue, LongSupplier enqueue) {
        tails.append(device, queue, enqueue);
        errors.check(api.clFlush(queue), device, "clFlush");
    }

    /** Tells whether a launch that nothing follows must go through {@link #submit}. */
    boolean launchesNeedEvents() {
        return tails.launchesNeedEvents();
    }

    /** Notes a launch that was queued without an event, and starts it unless the caller is about to queue another. */
    void launched(int device, long queue, boolean isFollowed, boolean needsFlush) {
        tails.appendedWithoutEvent(device, queue, isFollowed);
        if (needsFlush && !isFollowed) {
            errors.check(api.clFlush(queue), device, "clFlush");
        }
    }

    @Override
    public long defaultStream(int device) {
        if (defaultQueues.get(device) == 0) {
            synchronized (defaultQueues) {
                if (defaultQueues.get(device) == 0) {
                    defaultQueues.set(device, createStream(device, StreamPriority.NORMAL));
                }
            }
        }
        return defaultQueues.get(device);
    }

    @Override
    public long createStream(int device, StreamPriority priority) {
        long queue = devices.newQueue(device, priority);
        tails.add(device, queue);
        return queue;
    }

    @Override
    public void destroyStream(int device, long stream) {
        tails.remove(device, stream);
        errors.check(api.clReleaseCommandQueue(stream), device, "clReleaseCommandQueue");
    }

    @Override
    public boolean isIdle(int device, long stream) {
        return tails.isIdle(device, stream);
    }

    /** Waits for a marker, since {@code clFinish} may go on waiting for as long as other threads add work. */
    @Override
    public void synchronizeStream(int device, long stream) {
        long marker = tails.mark(device, stream);
        try {
            synchronizeEvent(device, marker);
        } finally {
            api.clReleaseEvent(marker);
        }
    }

    @Override
    public void synchronizeDevice(int device) {
        List<Long> markers = new ArrayList<>();
        try {
            tails.markEach(device, markers::add);
            for (long marker : markers) {
                synchronizeEvent(device, marker);
            }
        } finally {
            markers.forEach(api::clReleaseEvent);
        }
    }

    @Override
    public long createEvent(int device, boolean timed) {
        return unrecordedEvents.getAndAdd(2);
    }

    @Override
    public long record(int device, long event, long stream) {
        long marker = tails.mark(device, stream);
        events.release(event);
        return marker;
    }

    @Override
    public void waitFor(int device, long stream, long event) {
        if (isRecorded(event)) {
            submit(
                    device,
                    stream,
                    "clEnqueueBarrierWithWaitList",
                    (scratch, out) -> api.clEnqueueBarrierWithWaitList(stream, 1, scratch.word(event), out));
        }
    }

    @Override
    public boolean isFinished(int device, long event) {
        return events.isFinished(device, event);
    }

    @Override
    public boolean signalWhenFinished(int device, long event, Runnable signal) {
        if (!callsBack || !isRecorded(event)) {
            return false;
        }
        long function = DriverCallback.address(binding);
        return DriverCallback.register(
                signal, token -> api.clSetEventCallback(event, OpenClApi.CL_COMPLETE, function, token) == 0);
    }

    @Override
    public void synchronizeEvent(int device, long event) {
        if (isRecorded(event)) {
            try (Scratch scratch = Scratch.open()) {
                errors.check(api.clWaitForEvents(1, scratch.word(event)), device, "clWaitForEvents");
            }
        }
    }

    @Override
    public long elapsedNanos(int device, long start, long end) {
        return endTime(device, end) - endTime(device, start);
    }

    private long endTime(int device, long event) {
        try (Scratch scratch = Scratch.open()) {
            long out = scratch.word();
            errors.check(
                    api.clGetEventProfilingInfo(event, OpenClApi.CL_PROFILING_COMMAND_END, Long.BYTES, out, 0),
                    device,
                    "clGetEventProfilingInfo");
            return scratch.getLong(out);
        }
    }

    @Override
    public void destroyEvent(int device, long event) {
        if (isRecorded(event)) {
            errors.check(api.clReleaseEvent(event), device, "clReleaseEvent");
        }
    }
}
