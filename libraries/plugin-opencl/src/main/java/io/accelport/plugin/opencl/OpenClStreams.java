package io.accelport.plugin.opencl;

import io.accelport.plugin.support.Binding;
import io.accelport.plugin.support.DriverErrors;
import io.accelport.plugin.support.Scratch;
import io.accelport.plugin.support.backend.DriverCallback;
import io.accelport.plugin.support.backend.DriverSession;
import io.accelport.spi.DeviceLostException;
import io.accelport.spi.StreamPriority;
import io.accelport.spi.StreamProvider;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.function.LongSupplier;
import java.util.stream.Stream;

/**
 * Streams are in-order command queues, and a recorded event is the {@code cl_event} of a marker.
 *
 * <p>OpenCL can neither ask whether a queue is idle nor wait for a whole device, so each device has a table of its queues
 * with the event of the latest command on each, its tail. A tail's holder is also the lock for its event. A borrowed
 * queue is in no table. An event that was never recorded is an odd number, which no {@code cl_event} is.
 */
final class OpenClStreams implements StreamProvider {
    /** How long an idle queue that is not ours gets to pass a marker. */
    private static final long PROBE_NANOS = 1_000_000;

    /** The tail of a queue whose latest command has no event, and may not have been flushed. */
    private static final long UNMARKED = -1;

    /** The same, while a command with an event is being queued, which need not be the latest when it is in. */
    private static final long BEING_MARKED = -3;

    private final OpenClApi api;
    private final DriverErrors errors;
    private final OpenClDevices devices;
    private final List<Map<Long, AtomicLong>> tails;
    private final List<HandleMap<AtomicLong>> tailsByQueue;
    private final AtomicLongArray defaultQueues;
    private final AtomicLong unrecordedEvents;
    private final Binding binding;
    private final boolean callsBack;

    /** One {@code clEnqueue...} call. */
    @FunctionalInterface
    interface Command {
        int enqueue(Scratch scratch, long eventOut);
    }

    OpenClStreams(DriverSession session, OpenClApi api, DriverErrors errors, OpenClDevices devices) {
        this.api = api;
        this.errors = errors;
        this.devices = devices;
        binding = session.library().binding();
        callsBack = session.library().has("clSetEventCallback");
        tails = session.shared(
                "tails",
                () -> Stream.<Map<Long, AtomicLong>>generate(ConcurrentHashMap::new)
                        .limit(devices.count())
                        .toList());
        tailsByQueue = tails.stream().map(HandleMap::new).toList();
        defaultQueues = session.shared("defaultQueues", () -> new AtomicLongArray(devices.count()));
        unrecordedEvents = session.shared("unrecordedEvents", () -> new AtomicLong(1));
        for (int i = 0; i < devices.count(); i++) {
            int device = i;
            session.onLastClose(
                    () -> List.copyOf(tails.get(device).keySet()).forEach(queue -> destroyStream(device, queue)));
        }
    }

    /** Queues a command and starts it. */
    void submit(int device, long queue, String call, Command command) {
        submit(device, queue, () -> enqueue(device, call, command));
    }

    /** The same, for a function that queues a command and returns its event. */
    void submit(int device, long queue, LongSupplier enqueue) {
        AtomicLong tail = tailsByQueue.get(device).get(queue);
        if (tail == null) {
            api.clReleaseEvent(enqueue.getAsLong());
        } else {
            synchronized (tail) {
                replaceTail(tail, enqueue);
            }
        }
        errors.check(api.clFlush(queue), device, "clFlush");
    }

    /** The caller holds the tail's lock. */
    private void replaceTail(AtomicLong tail, LongSupplier enqueue) {
        long previous = tail.getPlain();
        if (previous == UNMARKED) {
            tail.set(BEING_MARKED);
        }
        tail.setRelease(enqueue.getAsLong());
        releaseIfAny(previous);
    }

    /** Notes a command that was queued without an event or a flush, which the queue's next command or query makes up for. */
    void submittedWithoutEvent(int device, long queue) {
        AtomicLong tail = tailsByQueue.get(device).get(queue);
        // While the tail is unmarked, its next event is yet to be queued, and so will come after that command.
        if (tail != null && tail.get() != UNMARKED) {
            synchronized (tail) {
                releaseIfAny(tail.getAndSet(UNMARKED));
            }
        }
    }

    private long enqueue(int device, String call, Command command) {
        try (Scratch scratch = Scratch.open()) {
            long eventOut = scratch.word();
            errors.check(command.enqueue(scratch, eventOut), device, call);
            return scratch.getLong(eventOut);
        }
    }

    /** Returns an event, for the caller to release, that also covers what other native code put on the queue. */
    private long mark(int device, long queue) {
        long marker = enqueue(
                device,
                "clEnqueueMarkerWithWaitList",
                (scratch, out) -> api.clEnqueueMarkerWithWaitList(queue, 0, 0, out));
        int status = api.clFlush(queue);
        if (status != 0) {
            api.clReleaseEvent(marker);
            throw errors.failure(status, device, "clFlush");
        }
        return marker;
    }

    private static boolean isRecorded(long event) {
        return event != 0 && event % 2 == 0;
    }

    private void releaseIfAny(long event) {
        if (isRecorded(event)) {
            api.clReleaseEvent(event);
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
        tailsByQueue.get(device).put(queue, new AtomicLong());
        return queue;
    }

    @Override
    public void destroyStream(int device, long stream) {
        AtomicLong tail = tailsByQueue.get(device).remove(stream);
        if (tail != null) {
            synchronized (tail) {
                releaseIfAny(tail.getAndSet(0));
            }
        }
        errors.check(api.clReleaseCommandQueue(stream), device, "clReleaseCommandQueue");
    }

    @Override
    public boolean isIdle(int device, long stream) {
        AtomicLong tail = tails.get(device).get(stream);
        if (tail == null) {
            return passesMarker(device, stream);
        }
        synchronized (tail) {
            if (tail.get() == UNMARKED || tail.get() == BEING_MARKED) {
                replaceTail(tail, () -> mark(device, stream));
            }
            return isFinished(device, tail.get());
        }
    }

    private boolean passesMarker(int device, long queue) {
        long marker = mark(device, queue);
        try {
            long start = System.nanoTime();
            while (System.nanoTime() - start < PROBE_NANOS && !isFinished(device, marker)) {
                Thread.onSpinWait();
            }
            return isFinished(device, marker);
        } finally {
            api.clReleaseEvent(marker);
        }
    }

    /** Waits for a marker, since {@code clFinish} may go on waiting for as long as other threads add work. */
    @Override
    public void synchronizeStream(int device, long stream) {
        long marker = mark(device, stream);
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
            for (Map.Entry<Long, AtomicLong> entry : tails.get(device).entrySet()) {
                // A queue is released only after it has left the table and this lock was free.
                synchronized (entry.getValue()) {
                    if (entry.getValue().equals(tails.get(device).get(entry.getKey()))) {
                        markers.add(mark(device, entry.getKey()));
                    }
                }
            }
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
        long marker = mark(device, stream);
        releaseIfAny(event);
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
        if (!isRecorded(event)) {
            return true;
        }
        try (Scratch scratch = Scratch.open()) {
            long out = scratch.word();
            errors.check(
                    api.clGetEventInfo(event, OpenClApi.CL_EVENT_COMMAND_EXECUTION_STATUS, Integer.BYTES, out, 0),
                    device,
                    "clGetEventInfo");
            int status = scratch.getInt(out);
            if (status < 0) {
                throw new DeviceLostException(errors.describe(status, device, "a queued command"));
            }
            return status == OpenClApi.CL_COMPLETE;
        }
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
