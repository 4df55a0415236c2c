package io.accelport.plugin.sim;

import io.accelport.spi.BadArgumentException;
import io.accelport.spi.ByteSizes;
import io.accelport.spi.DeviceLostException;
import io.accelport.spi.DriverError;
import io.accelport.spi.DriverException;
import io.accelport.spi.OutOfDeviceMemoryException;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** The state of one simulated driver, and the checks that every call into it passes. One lock guards it all. */
final class Driver {
    private static final Set<Call> POLLS = EnumSet.of(
            Call.IS_IDLE, Call.IS_FINISHED, Call.SYNCHRONIZE_STREAM, Call.SYNCHRONIZE_EVENT, Call.SYNCHRONIZE_DEVICE);
    private static final Set<Call> FREES = EnumSet.of(Call.FREE, Call.UNMAP, Call.CLOSE_IMPORT);
    private static final Set<Call> OTHER_RELEASES = EnumSet.of(
            Call.DESTROY_STREAM,
            Call.DESTROY_EVENT,
            Call.DESTROY_PAGE,
            Call.UNRESERVE,
            Call.FREE_PINNED,
            Call.WITHDRAW);

    final UUID identity = UUID.randomUUID();
    final Model model;
    final List<Device> devices;
    final CallLog calls = new CallLog();
    final Bindings bindings = new Bindings();
    final Timeline timeline = new Timeline();
    final AddressSpace addresses = new AddressSpace();
    final SimDevices guard;
    final SimMemory memory;
    final SimStreams streams;
    final SimPinnedMemory pinned;
    final SimPeerAccess peers;
    final SimVirtualMemory pages;
    final SimIpcMemory ipc;

    private final ReentrantLock lock = new ReentrantLock();
    private long lastHandle = 1000;

    Driver(Model model) {
        this.model = model;
        devices = IntStream.range(0, model.devices())
                .mapToObj(ordinal -> new Device(ordinal, model.lagging()))
                .toList();
        guard = new SimDevices(this);
        memory = new SimMemory(this);
        streams = new SimStreams(this);
        pinned = new SimPinnedMemory(this);
        peers = new SimPeerAccess(this);
        pages = new SimVirtualMemory(this);
        ipc = new SimIpcMemory(this);
    }

    void run(Call call, int ordinal, Consumer<Device> body) {
        call(call, ordinal, device -> {
            body.accept(device);
            return device;
        });
    }

    /** Makes a call that needs its device bound. */
    <T> T call(Call call, int ordinal, Function<Device, T> body) {
        int bound = bindings.current();
        if (bound != ordinal || bound == Bindings.NONE) {
            String actual = bound == Bindings.NONE ? "no device" : name(bound);
            throw new DriverException(violation(ordinal, call, Code.NOT_BOUND, "the thread is bound to " + actual));
        }
        calls.begin(call, ordinal);
        try {
            return locked(() -> callLocked(call, devices.get(ordinal), body));
        } catch (Misuse e) {
            throw refusal(ordinal, call, String.valueOf(e.getMessage()));
        }
    }

    private <T> T callLocked(Call call, Device device, Function<Device, T> body) {
        if (device.faulted && (POLLS.contains(call) || (model.freeWaits() && FREES.contains(call)))) {
            device.lost = true;
            device.streams.values().forEach(timeline::abandon);
            timeline.settle();
        }
        if (!device.lost) {
            return body.apply(device);
        }
        if (FREES.contains(call) || OTHER_RELEASES.contains(call)) {
            var unused = body.apply(device);
        }
        throw new DeviceLostException(
                error(device.ordinal, call, Code.ILLEGAL_ACCESS, "an illegal memory access was encountered"));
    }

    void locked(Runnable action) {
        locked(() -> {
            action.run();
            return action;
        });
    }

    <T> T locked(Supplier<T> action) {
        if (Bindings.onVirtualThread()) {
            // Parking would move the thread off the carrier that it has bound.
            while (!lock.tryLock()) {
                Thread.onSpinWait();
            }
        } else {
            lock.lock();
        }
        try {
            return action.get();
        } finally {
            lock.unlock();
        }
    }

    Device device(int ordinal) {
        if (ordinal < 0 || ordinal >= devices.size()) {
            throw new BadArgumentException("There is no device " + ordinal + " among " + devices.size() + ".");
        }
        return devices.get(ordinal);
    }

    /** No two objects ever share a handle, so a stale or foreign one is always noticed. */
    long newHandle() {
        return ++lastHandle;
    }

    void finish(Device device) {
        device.streams.values().forEach(stream -> timeline.reach(stream.end()));
    }

    void beforeFree(Device device) {
        if (model.freeWaits()) {
            finish(device);
        }
    }

    Storage take(Device device, Call call, long bytes) {
        Misuse.unless(bytes > 0, "the size is not above zero");
        long free = model.capacity() - device.held;
        if (bytes > free) {
            String text = "out of memory: asked for " + ByteSizes.format(bytes) + " of " + ByteSizes.format(free);
            throw new OutOfDeviceMemoryException(error(device.ordinal, call, Code.OUT_OF_MEMORY, text));
        }
        device.held += bytes;
        return new Storage(bytes);
    }

    void giveBack(Device device, Storage storage) {
        device.held -= storage.size();
        storage.release();
    }

    String name(int device) {
        return device == Bindings.NONE ? model.type() : model.type() + ":" + device;
    }

    DriverError error(int device, Call call, int code, String text) {
        return DriverError.of(name(device), call.name(), code, text);
    }

    BadArgumentException refusal(int device, Call call, String mistake) {
        return new BadArgumentException(violation(device, call, Code.INVALID_VALUE, mistake));
    }

    void note(int device, Call call, String mistake) {
        calls.violation(name(device) + ": " + call + ": " + mistake);
    }

    private DriverError violation(int device, Call call, int code, String mistake) {
        note(device, call, mistake);
        return error(device, call, code, mistake);
    }
}
