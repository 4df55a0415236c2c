package io.accelport.plugin.sim;

import io.accelport.spi.BackendProvider;
import io.accelport.spi.BadArgumentException;
import io.accelport.spi.ConfigParserHook;
import io.accelport.spi.DeviceType;
import io.accelport.spi.DriverException;
import io.accelport.spi.OutOfDeviceMemoryException;
import java.util.List;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.LongSupplier;

/**
 * A simulated driver and its controls. It is stricter than a real one: it refuses unbound threads, bad handles and
 * ranges that are out of bounds, and lists each such mistake in {@link #violations}.
 *
 * <p>Work runs as it is queued, unless its stream is paused or waits for one that is. Host memory is read and written
 * when the work runs. A call that blocks on a real device instead runs just the work that it would wait for, on paused
 * streams too, so a test needs no threads. Streams are named by device and raw handle. Any thread may call.
 */
public final class Simulator {
    /** The raw handle of each device's default stream. */
    public static final long DEFAULT_STREAM = 0;

    /** What memory holds until it is written. */
    public static final byte FRESH_BYTE = (byte) 0xCD;

    /** What work reads from memory that was freed before it ran. */
    public static final byte FREED_BYTE = (byte) 0xDD;

    private final Driver driver;

    private Simulator(Driver driver) {
        this.driver = driver;
    }

    /** Starts a simulator of type {@code sim} with one device of 1 GiB and every capability. */
    public static Builder builder() {
        return new Builder();
    }

    /** Returns a provider whose backends run on this driver. */
    public BackendProvider provider() {
        return provider(driver.model.version());
    }

    /** Returns another version of the plugin for this driver. Such providers hand over to each other. */
    public BackendProvider provider(String version) {
        return new DriverProvider(driver, version);
    }

    /** Holds back the work queued on a stream from now on, event records included. */
    public void pause(int device, long stream) {
        driver.locked(() -> driver.timeline.pause(stream(device, stream)));
    }

    /** Lets a stream run again, as far as its waits allow. */
    public void resume(int device, long stream) {
        driver.locked(() -> driver.timeline.resume(stream(device, stream)));
    }

    /** Lets every stream run again. */
    public void resumeAll() {
        driver.locked(
                () -> driver.devices.forEach(device -> device.streams.values().forEach(driver.timeline::resume)));
    }

    /**
     * Runs a paused stream through its next copy or fill, and the event records right behind that.
     *
     * @return false if nothing ran, because the stream is idle or waits for another
     */
    public boolean step(int device, long stream) {
        return driver.locked(() -> driver.timeline.step(stream(device, stream)));
    }

    /** Returns how many copies, fills, records and waits on the stream have yet to run. */
    public int queuedWork(int device, long stream) {
        return driver.locked(() -> stream(device, stream).queue.size());
    }

    /** Makes the next call of a kind throw a {@link DriverException} and do nothing. */
    public void failNext(Call call) {
        failNth(call, 1);
    }

    /** Makes the nth call of a kind from now, counting from 1, throw a {@link DriverException} and do nothing. */
    public void failNth(Call call, int n) {
        driver.calls.schedule(call, n, device -> {
            throw new DriverException(driver.error(device, call, Code.INJECTED, "injected failure"));
        });
    }

    /** Makes the nth call of a kind from now, counting from 1, throw an {@link OutOfDeviceMemoryException}. */
    public void runOutOfMemoryAt(Call call, int n) {
        driver.calls.schedule(call, n, device -> {
            throw new OutOfDeviceMemoryException(driver.error(device, call, Code.OUT_OF_MEMORY, "out of memory"));
        });
    }

    /**
     * Runs an action at the start of the next call of a kind, on the caller's thread and under no lock of the simulator.
     * It may block, to hold the call in flight, or throw, to fail it.
     */
    public void beforeNext(Call call, Runnable action) {
        driver.calls.schedule(call, 1, device -> action.run());
    }

    /**
     * Faults the device as a stray kernel would. The next call that waits or polls throws {@link
     * io.accelport.spi.DeviceLostException}, and so does every later call on the device, though one that releases
     * something still releases it.
     */
    public void injectIllegalAccess(int device) {
        driver.locked(() -> {
            driver.device(device).faulted = true;
        });
    }

    /** Describes each misuse of the driver so far, oldest first. A correct caller leaves this empty. */
    public List<String> violations() {
        return driver.calls.violations();
    }

    /** Returns how many calls of a kind were made, failed ones included. */
    public long calls(Call call) {
        return driver.calls.count(call);
    }

    /** Returns the bytes in allocations and pages on all devices. */
    public long bytesHeld() {
        return driver.locked(
                () -> driver.devices.stream().mapToLong(device -> device.held).sum());
    }

    /** Returns the bytes in allocations and pages on one device. */
    public long bytesHeld(int device) {
        return driver.locked(() -> driver.device(device).held);
    }

    /** Returns the bytes of pinned host memory. */
    public long pinnedBytesHeld() {
        return driver.locked(driver.pinned::held);
    }

    /** Returns how many streams were created and not yet destroyed. */
    public int liveStreams() {
        return driver.locked(() -> driver.devices.stream()
                .mapToInt(device -> device.streams.size() - 1)
                .sum());
    }

    /** Returns how many events were created and not yet destroyed. */
    public int liveEvents() {
        return driver.locked(driver.streams::liveEvents);
    }

    /** Returns how many address reservations were made and not yet given up. */
    public int liveReservations() {
        return driver.locked(driver.pages::liveReservations);
    }

    /** Returns how many imports are open. */
    public int liveImports() {
        return driver.locked(driver.ipc::liveImports);
    }

    /** Returns the devices that any thread has ever bound. */
    public Set<Integer> openedDevices() {
        return driver.guard.opened();
    }

    /** Returns the device that is bound to the calling OS thread. */
    public OptionalInt boundDevice() {
        int device = driver.bindings.current();
        return device == Bindings.NONE ? OptionalInt.empty() : OptionalInt.of(device);
    }

    private Stream stream(int device, long handle) {
        Stream stream = driver.device(device).streams.get(handle);
        if (stream == null) {
            throw new BadArgumentException(driver.name(device) + " has no stream " + handle + ".");
        }
        return stream;
    }

    /** Chooses how a {@link Simulator} behaves. */
    public static final class Builder {
        private static final int MOST_DEVICES = 1024;

        private String type = "sim";
        private String version = "1";
        private int rank;
        private boolean onlyOnRequest = true;
        private ConfigParserHook configHook = ConfigParserHook.none();
        private int devices = 1;
        private long capacity = 1L << 30;
        private boolean backed = true;
        private int alignment = 512;
        private int padding;
        private boolean freeWaits = true;
        private boolean recordsToNewHandle;
        private boolean waitsAcrossDevices = true;
        private boolean lagging;
        private boolean handover = true;
        private boolean pinnedMemory = true;
        private boolean peerAccess = true;
        private boolean virtualMemory = true;
        private boolean mapsPageTwice = true;
        private boolean ipc = true;
        private LongSupplier clock = System::nanoTime;

        private Builder() {}

        /** Sets the device type's name; {@code sim} by default. */
        public Builder type(String type) {
            this.type = DeviceType.of(type).name();
            return this;
        }

        /** Sets the version of {@link Simulator#provider()}; 1 by default. */
        public Builder version(String version) {
            this.version = Objects.requireNonNull(version, "version");
            return this;
        }

        /** Sets the providers' rank; 0 by default. */
        public Builder rank(int rank) {
            this.rank = rank;
            return this;
        }

        /** Sets whether the type is used only when asked for by name, as it is by default. */
        public Builder onlyOnRequest(boolean onlyOnRequest) {
            this.onlyOnRequest = onlyOnRequest;
            return this;
        }

        /** Gives the providers settings keys of their own; none by default. */
        public Builder configHook(ConfigParserHook configHook) {
            this.configHook = Objects.requireNonNull(configHook, "configHook");
            return this;
        }

        /** Sets the number of devices, from 1, the default, to 1024. */
        public Builder devices(int devices) {
            require(devices >= 1 && devices <= MOST_DEVICES, "from 1 to " + MOST_DEVICES + " devices", devices);
            this.devices = devices;
            return this;
        }

        /** Sets each device's size, up to 1 PiB; 1 GiB by default. Only bytes that are written take real memory. */
        public Builder capacity(long bytes) {
            require(bytes > 0 && bytes <= AddressSpace.LARGEST_RANGE, "a capacity from 1 byte to 1 PiB", bytes);
            this.capacity = bytes;
            return this;
        }

        /** Sets whether memory keeps its bytes, as by default. If not, copies are checked and ordered but move nothing. */
        public Builder backed(boolean backed) {
            this.backed = backed;
            return this;
        }

        /** Sets the alignment of allocations, which are aligned to no more than this; 512 by default. */
        public Builder alignment(int alignment) {
            require(alignment > 0 && Integer.bitCount(alignment) == 1, "a power of two as its alignment", alignment);
            this.alignment = alignment;
            return this;
        }

        /** Sets the padding that the backend asks for after each block; 0 by default. */
        public Builder padding(int padding) {
            require(padding >= 0, "a padding of 0 or more", padding);
            this.padding = padding;
            return this;
        }

        /**
         * Sets whether freeing and unmapping wait for the device's queued work, as the SPI demands and as is the default.
         * If not, work that touches the memory later reads {@link Simulator#FREED_BYTE} and is a violation.
         */
        public Builder freeWaits(boolean freeWaits) {
            this.freeWaits = freeWaits;
            return this;
        }

        /** Sets whether each record of an event replaces its handle; off by default. */
        public Builder recordsToNewHandle(boolean recordsToNewHandle) {
            this.recordsToNewHandle = recordsToNewHandle;
            return this;
        }

        /** Sets whether a stream may wait for another device's event; on by default. */
        public Builder waitsAcrossDevices(boolean waitsAcrossDevices) {
            this.waitsAcrossDevices = waitsAcrossDevices;
            return this;
        }

        /** Sets whether every stream starts paused, so that work runs as late as it may; off by default. */
        public Builder lagging(boolean lagging) {
            this.lagging = lagging;
            return this;
        }

        /** Sets whether backends hand their live handles over to a successor; on by default. */
        public Builder handover(boolean handover) {
            this.handover = handover;
            return this;
        }

        /** Sets whether backends have pinned memory; on by default. */
        public Builder pinnedMemory(boolean pinnedMemory) {
            this.pinnedMemory = pinnedMemory;
            return this;
        }

        /** Sets whether backends have peer access; on by default. */
        public Builder peerAccess(boolean peerAccess) {
            this.peerAccess = peerAccess;
            return this;
        }

        /** Sets whether backends have virtual memory, in pages of 2 MiB; on by default. */
        public Builder virtualMemory(boolean virtualMemory) {
            this.virtualMemory = virtualMemory;
            return this;
        }

        /** Sets whether a page may be mapped at several addresses at once; on by default. */
        public Builder mapsPageTwice(boolean mapsPageTwice) {
            this.mapsPageTwice = mapsPageTwice;
            return this;
        }

        /** Sets whether backends of this simulator share memory with each other as processes do; on by default. */
        public Builder ipc(boolean ipc) {
            this.ipc = ipc;
            return this;
        }

        /** Sets the nanoseconds that a timed event reads when it is reached; the system's by default. */
        public Builder clock(LongSupplier clock) {
            this.clock = Objects.requireNonNull(clock, "clock");
            return this;
        }

        /** Returns a new simulator, with a driver of its own. */
        public Simulator build() {
            return new Simulator(new Driver(model()));
        }

        Model model() {
            return new Model(
                    type,
                    version,
                    rank,
                    onlyOnRequest,
                    configHook,
                    devices,
                    capacity,
                    backed,
                    alignment,
                    padding,
                    freeWaits,
                    recordsToNewHandle,
                    waitsAcrossDevices,
                    lagging,
                    handover,
                    pinnedMemory,
                    peerAccess,
                    virtualMemory,
                    mapsPageTwice,
                    ipc,
                    clock);
        }

        private static void require(boolean holds, String wanted, long given) {
            if (!holds) {
                throw new BadArgumentException("The simulator needs " + wanted + ", but was given " + given + ".");
            }
        }
    }
}
