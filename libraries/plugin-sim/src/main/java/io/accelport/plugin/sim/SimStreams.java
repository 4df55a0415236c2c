package io.accelport.plugin.sim;

import io.accelport.plugin.sim.Stream.EventRecord;
import io.accelport.plugin.sim.Stream.Mark;
import io.accelport.plugin.sim.Stream.Wait;
import io.accelport.spi.StreamPriority;
import io.accelport.spi.StreamProvider;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Streams and events. Priorities change nothing, since the test decides what runs when. */
final class SimStreams implements StreamProvider {
    private final Driver driver;
    private final Map<Long, Event> events = new HashMap<>();

    /** An event as of its latest record, whose time is set when the stream gets there. */
    private record Event(
            int device, boolean timed, @Nullable Mark mark, AtomicLong nanos) {}

    SimStreams(Driver driver) {
        this.driver = driver;
    }

    @Override
    public long defaultStream(int device) {
        return driver.call(Call.DEFAULT_STREAM, device, on -> Simulator.DEFAULT_STREAM);
    }

    @Override
    public long createStream(int device, StreamPriority priority) {
        return driver.call(Call.CREATE_STREAM, device, on -> {
            long handle = driver.newHandle();
            on.streams.put(handle, new Stream(driver.model.lagging()));
            return handle;
        });
    }

    @Override
    public void destroyStream(int device, long stream) {
        driver.run(Call.DESTROY_STREAM, device, on -> {
            Misuse.unless(stream != Simulator.DEFAULT_STREAM, "the default stream cannot be destroyed");
            Misuse.unless(on.stream(stream).queue.isEmpty(), "the stream still has work queued");
            on.streams.remove(stream);
        });
    }

    @Override
    public boolean isIdle(int device, long stream) {
        return driver.call(Call.IS_IDLE, device, on -> on.stream(stream).queue.isEmpty());
    }

    @Override
    public void synchronizeStream(int device, long stream) {
        driver.run(
                Call.SYNCHRONIZE_STREAM,
                device,
                on -> driver.timeline.reach(on.stream(stream).end()));
    }

    @Override
    public void synchronizeDevice(int device) {
        driver.run(Call.SYNCHRONIZE_DEVICE, device, driver::finish);
    }

    @Override
    public long createEvent(int device, boolean timed) {
        return driver.call(Call.CREATE_EVENT, device, on -> {
            long handle = driver.newHandle();
            events.put(handle, new Event(device, timed, null, new AtomicLong()));
            return handle;
        });
    }

    @Override
    public long record(int device, long event, long stream) {
        return driver.call(Call.RECORD, device, on -> {
            boolean timed = event(device, event).timed();
            Stream queue = on.stream(stream);
            AtomicLong nanos = new AtomicLong();
            driver.timeline.enqueue(
                    queue, new EventRecord(() -> nanos.set(driver.model.clock().getAsLong())));
            events.remove(event);
            long handle = driver.model.recordsToNewHandle() ? driver.newHandle() : event;
            events.put(handle, new Event(device, timed, queue.end(), nanos));
            return handle;
        });
    }

    @Override
    public void waitFor(int device, long stream, long event) {
        driver.run(Call.WAIT_FOR, device, on -> {
            Stream queue = on.stream(stream);
            Mark mark = (waitsAcrossDevices() ? event(event) : event(device, event)).mark();
            if (mark != null) {
                driver.timeline.enqueue(queue, new Wait(mark));
            }
        });
    }

    @Override
    public boolean waitsAcrossDevices() {
        return driver.model.waitsAcrossDevices();
    }

    @Override
    public boolean isFinished(int device, long event) {
        return driver.call(Call.IS_FINISHED, device, on -> {
            Mark mark = event(device, event).mark();
            return mark == null || mark.reached();
        });
    }

    @Override
    public void synchronizeEvent(int device, long event) {
        driver.run(Call.SYNCHRONIZE_EVENT, device, on -> {
            Mark mark = event(device, event).mark();
            if (mark != null) {
                driver.timeline.reach(mark);
            }
        });
    }

    @Override
    public long elapsedNanos(int device, long start, long end) {
        return driver.call(Call.ELAPSED_NANOS, device, on -> timeOf(device, end) - timeOf(device, start));
    }

    @Override
    public void destroyEvent(int device, long event) {
        driver.run(Call.DESTROY_EVENT, device, on -> events.remove(event, event(device, event)));
    }

    int liveEvents() {
        return events.size();
    }

    private long timeOf(int device, long handle) {
        Event event = event(device, handle);
        Mark mark = event.mark();
        Misuse.unless(event.timed(), "the event is not timed");
        Misuse.unless(mark != null && mark.reached(), "the event is not recorded and finished");
        return event.nanos().get();
    }

    private Event event(int device, long handle) {
        Event event = event(handle);
        Misuse.unless(event.device() == device, "the event belongs to another device");
        return event;
    }

    private Event event(long handle) {
        Event event = events.get(handle);
        if (event == null) {
            throw new Misuse("there is no event " + handle);
        }
        return event;
    }
}
