package io.accelport.plugin.host;

import io.accelport.spi.BadArgumentException;
import io.accelport.spi.StreamPriority;
import io.accelport.spi.StreamProvider;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.stream.IntStream;

/**
 * Streams and events. A default stream's handle is its device's ordinal, and a timed event's handle is odd. All streams
 * have the same priority.
 */
final class HostStreams implements StreamProvider {
    private static final int TICKET = 0;
    private static final int NANOS = 1;
    private static final int STREAM = 2;

    private final Machine machine;
    private final Workers workers;
    private final List<Map<Long, AtomicLongArray>> streamsByDevice;

    /** Each event's latest record, if any: the stream's progress, and the record's ticket, time and stream. */
    private final Map<Long, Map.Entry<AtomicLongArray, long[]>> records;

    private final Map<Long, StreamWorker> streamWorkers = new ConcurrentHashMap<>();

    HostStreams(Machine machine, Workers workers) {
        this.machine = machine;
        this.workers = workers;
        streamsByDevice = machine.part(
                "streams",
                () -> IntStream.range(0, machine.deviceCount())
                        .mapToObj(HostStreams::justTheDefault)
                        .toList());
        records = machine.part("event records", ConcurrentHashMap::new);
    }

    @Override
    public long defaultStream(int device) {
        return device;
    }

    @Override
    public long createStream(int device, StreamPriority priority) {
        machine.checkAlive(device, "createStream");
        long stream = machine.newHandle();
        streamsByDevice.get(device).put(stream, Progress.create());
        return stream;
    }

    @Override
    public void destroyStream(int device, long stream) {
        // On a lost device a kernel may still be running, and a later free must not overtake it.
        AtomicLongArray progress = progress(device, stream);
        Progress.await(progress, Progress.lastDrawn(progress));
        streamsByDevice.get(device).remove(stream);
        streamWorkers.remove(stream);
    }

    @Override
    public boolean isIdle(int device, long stream) {
        AtomicLongArray progress = progress(device, stream);
        boolean idle = Progress.isDone(progress, Progress.lastDrawn(progress));
        machine.checkAlive(device, "isIdle");
        return idle;
    }

    @Override
    public void synchronizeStream(int device, long stream) {
        AtomicLongArray progress = progress(device, stream);
        Progress.await(progress, Progress.lastDrawn(progress));
        machine.checkAlive(device, "synchronizeStream");
    }

    @Override
    public void synchronizeDevice(int device) {
        drain(device);
        machine.checkAlive(device, "synchronizeDevice");
    }

    @Override
    public long createEvent(int device, boolean timed) {
        return 2 * machine.newHandle() + (timed ? 1 : 0);
    }

    @Override
    public long record(int device, long event, long stream) {
        machine.checkAlive(device, "record");
        StreamWorker worker = worker(device, stream);
        long[] mark = new long[STREAM + 1];
        mark[STREAM] = stream;
        mark[TICKET] =
                event % 2 == 1 ? worker.submit(new Work.Stamp(mark, NANOS)) : Progress.lastDrawn(worker.progress());
        records.put(event, Map.entry(worker.progress(), mark));
        return event;
    }

    @Override
    public void waitFor(int device, long stream, long event) {
        Map.Entry<AtomicLongArray, long[]> record = records.get(event);
        if (record != null && !isReached(record)) {
            submit(device, stream, "waitFor", new Work.Wait(record.getKey(), record.getValue()[TICKET]));
        }
    }

    @Override
    public boolean waitsAcrossDevices() {
        return true;
    }

    @Override
    public boolean isFinished(int device, long event) {
        Map.Entry<AtomicLongArray, long[]> record = records.get(event);
        boolean finished = record == null || isReached(record);
        machine.checkAlive(device, "isFinished");
        return finished;
    }

    @Override
    public boolean signalWhenFinished(int device, long event, Runnable signal) {
        Map.Entry<AtomicLongArray, long[]> record = records.get(event);
        if (record == null || isReached(record)) {
            signal.run();
            return true;
        }
        // A record that version 0.1 handed over names no stream.
        long[] mark = record.getValue();
        StreamWorker worker = mark.length > STREAM ? streamWorkers.get(mark[STREAM]) : null;
        return worker != null && worker.signalAfter(mark[TICKET], signal);
    }

    @Override
    public void synchronizeEvent(int device, long event) {
        Map.Entry<AtomicLongArray, long[]> record = records.get(event);
        if (record != null) {
            Progress.await(record.getKey(), record.getValue()[TICKET]);
        }
        machine.checkAlive(device, "synchronizeEvent");
    }

    @Override
    public long elapsedNanos(int device, long start, long end) {
        machine.checkAlive(device, "elapsedNanos");
        return timeOf(end) - timeOf(start);
    }

    @Override
    public void destroyEvent(int device, long event) {
        records.remove(event);
    }

    void submit(int device, long stream, String call, Work work) {
        machine.checkAlive(device, call);
        worker(device, stream).submit(work);
    }

    /** Waits for the work queued on a device so far, whether or not the device is lost. */
    void drain(int device) {
        streamsByDevice.get(device).values().stream()
                .map(progress -> Map.entry(progress, Progress.lastDrawn(progress)))
                .toList()
                .forEach(end -> Progress.await(end.getKey(), end.getValue()));
    }

    private static Map<Long, AtomicLongArray> justTheDefault(int device) {
        return new ConcurrentHashMap<>(Map.of((long) device, Progress.create()));
    }

    private static boolean isReached(Map.Entry<AtomicLongArray, long[]> record) {
        return Progress.isDone(record.getKey(), record.getValue()[TICKET]);
    }

    private long timeOf(long event) {
        Map.Entry<AtomicLongArray, long[]> record = records.get(event);
        if (event % 2 == 0 || record == null || !isReached(record)) {
            throw new BadArgumentException("Event " + event + " is not timed, recorded and finished.");
        }
        return record.getValue()[NANOS];
    }

    private StreamWorker worker(int device, long stream) {
        StreamWorker worker = streamWorkers.get(stream);
        return worker != null
                ? worker
                : streamWorkers.computeIfAbsent(
                        stream, absent -> new StreamWorker(machine, workers, device, progress(device, stream)));
    }

    private AtomicLongArray progress(int device, long stream) {
        AtomicLongArray progress = streamsByDevice.get(device).get(stream);
        if (progress == null) {
            throw new BadArgumentException("host:" + device + " has no stream " + stream + ".");
        }
        return progress;
    }
}
