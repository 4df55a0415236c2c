package io.accelport.doubles;

import com.sun.jna.Function;
import com.sun.jna.Library;
import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;

/**
 * A private copy of a vendor's double, with driver state of its own, and the controls that a test needs.
 *
 * <pre>{@code
 * try (DriverDouble driver = DriverDouble.of(Vendor.CUDA)) {
 *     try (Backend backend = provider.open(BackendContext.of(driver.options()))) { ... }
 *     driver.assertClean();
 * }
 * }</pre>
 *
 * <p>The controls act on this process. They keep the fake driver's core loaded, but not the vendor's libraries, so the counts
 * outlive a plugin that unloads them. Another process may load the same files, and gets the builder's settings; for IPC,
 * a second copy in this process also counts as another process. Making a copy skips the test where a C compiler or the
 * vendor's header is missing, as {@link Prerequisites} describes. Thread-safe.
 */
public final class DriverDouble implements AutoCloseable {
    /** The file that a fake driver built {@link Builder#withMissingDependency} needs. */
    public static final String MISSING_DEPENDENCY = Linker.MISSING_DEPENDENCY;

    private static final int RTLD_NOW_AND_LOCAL = 2;
    private static final int MAX_DEVICES = 16;
    private static final int TEXT_BYTES = 1 << 16;

    private final Vendor vendor;
    private final Path folder;
    private final NativeLibrary core;
    private volatile boolean closed;

    private DriverDouble(Vendor vendor, Path folder, Path core) {
        this.vendor = vendor;
        this.folder = folder;
        this.core = NativeLibrary.getInstance(core.toString(), Map.of(Library.OPTION_OPEN_FLAGS, RTLD_NOW_AND_LOCAL));
    }

    /** Makes a copy with two devices of 8 GiB. */
    public static DriverDouble of(Vendor vendor) {
        return builder(vendor).build();
    }

    /** Starts to describe a copy. */
    public static Builder builder(Vendor vendor) {
        return new Builder(vendor);
    }

    /** Returns whose driver this stands in for. */
    public Vendor vendor() {
        return vendor;
    }

    /** Returns the driver's library; for BANG, CNRT. */
    public Path library() {
        return library(vendor.libraries().get(0).file());
    }

    /** Returns one of the libraries that lie beside it, such as {@code libcndrv.so} or {@code libnccl.so.2}. */
    public Path library(String file) {
        return folder.resolve(file);
    }

    /** Returns the options that point a plugin at this fake driver. */
    public Map<String, String> options() {
        // A compiler that happens to be installed would offer kernels that a fake driver cannot run.
        return Map.of(
                "library", library().toString(),
                "blas_library", library().toString(),
                "compiler_library", library().resolveSibling("no-compiler").toString());
    }

    /** Returns the same as variables, for a child process. */
    public Map<String, String> environment() {
        return Map.of("ACCELPORT_" + vendor.name() + "_LIBRARY", library().toString());
    }

    /** Changes one of the {@link Builder#set settings} from now on. */
    public void set(String setting, long value) {
        control("set").invokeVoid(new Object[] {setting, value});
    }

    /** Holds back all work of all devices, also on streams made later. A call that waits for such work blocks. */
    public void pause() {
        for (int device = 0; device < MAX_DEVICES; device++) {
            pauseDevice(device);
        }
    }

    /** Holds back all work of one device. */
    public void pauseDevice(int device) {
        control("pause_device").invokeVoid(new Object[] {device, 1});
    }

    /** Holds back one created stream, given the driver's handle. */
    public void pauseStream(long stream) {
        setPaused(stream, true);
    }

    /** Undoes {@link #pauseStream}. */
    public void resumeStream(long stream) {
        setPaused(stream, false);
    }

    /** Undoes every pause. */
    public void resume() {
        for (int device = 0; device < MAX_DEVICES; device++) {
            control("pause_device").invokeVoid(new Object[] {device, 0});
        }
    }

    /**
     * Waits until some thread is blocked in the driver behind paused work, and tells whether one is within the time. On HIP, a
     * thread that keeps querying one event counts too.
     */
    public boolean awaitBlockedCaller(long millis) {
        return control("await_blocked_caller").invokeInt(new Object[] {TimeUnit.MILLISECONDS.toNanos(millis)}) > 0;
    }

    /** Returns how much work has been queued and has not finished. */
    public long queuedTasks() {
        return control("queued_tasks").invokeLong(new Object[0]);
    }

    /** Makes the next call of an exported function, such as {@code cuMemAlloc_v2}, do nothing and return the code. */
    public void failNext(String function, int code) {
        failNth(function, 1, code);
    }

    /** Makes the nth call from now fail, counting from 1. It replaces any earlier fault of that function. */
    public void failNth(String function, long nth, int code) {
        control("fail").invokeVoid(new Object[] {function, nth, 1L, code});
    }

    /** Makes every call fail until {@link #clearFaults}. */
    public void failAlways(String function, int code) {
        control("fail").invokeVoid(new Object[] {function, 1L, Long.MAX_VALUE / 2, code});
    }

    /** Withdraws the faults of all functions. A lost device stays lost. */
    public void clearFaults() {
        control("clear_faults").invokeVoid(new Object[0]);
    }

    /** Fails a device for good, as a kernel's illegal access would. Its queued work is dropped. */
    public void loseDevice(int device) {
        loseDevice(device, vendor.illegalAccess());
    }

    /** Fails a device for good: every call that needs it returns the code. */
    public void loseDevice(int device, int code) {
        control("lose_device").invokeVoid(new Object[] {device, code});
    }

    /** Returns how often an exported function was called. */
    public long calls(String function) {
        return control("count").invokeLong(new Object[] {function});
    }

    /** Returns how often the driver went from uninitialised to initialised. */
    public long initializations() {
        return calls("initializations");
    }

    /** Returns how often the driver was finalised, which only AscendCL can be. */
    public long finalizations() {
        return calls("finalizations");
    }

    /** Returns how often the driver's library was unloaded, and so forgot everything. */
    public long unloads() {
        return calls("unloads");
    }

    /** Returns how many kernels have run. */
    public long kernelsRun() {
        return calls("kernels run");
    }

    /** Tells whether the device has a context. */
    public boolean isOpen(int device) {
        return control("is_open").invokeInt(new Object[] {device}) != 0;
    }

    /** Returns how often the device's context is retained. */
    public int references(int device) {
        return control("references").invokeInt(new Object[] {device});
    }

    /** Returns the device's memory that is allocated, as a whole or in pages. */
    public long usedBytes(int device) {
        return control("used_bytes").invokeLong(new Object[] {device});
    }

    /** Returns the device whose memory is at the address, or -1. */
    public int deviceOf(long address) {
        return control("device_of").invokeInt(new Object[] {address});
    }

    /** Reads device memory as it is now, whatever is queued. */
    public byte[] read(long address, int bytes) {
        byte[] data = new byte[bytes];
        access(address, data, false);
        return data;
    }

    /** Writes device memory at once, whatever is queued. */
    public void write(long address, byte[] data) {
        access(address, data, true);
    }

    /** Returns the latest launch of {@link ModuleImage#RECORD} that has run. */
    public RecordedLaunch recordedLaunch() {
        int[] numbers = new int[9];
        byte[] arguments = new byte[TEXT_BYTES];
        int bytes = control("recorded_launch").invokeInt(new Object[] {numbers, arguments});
        if (bytes < 0) {
            throw new IllegalStateException("The kernel " + ModuleImage.RECORD + " has not run.");
        }
        return new RecordedLaunch(
                numbers[8],
                List.of(numbers[0], numbers[1], numbers[2]),
                List.of(numbers[3], numbers[4], numbers[5]),
                numbers[6],
                numbers[7],
                HexFormat.of().formatHex(arguments, 0, bytes));
    }

    /**
     * Counts what is held, by kind: {@code memory}, {@code stream}, {@code event}, {@code context} and so on. What went
     * down with a healthy context, without being released, still counts.
     */
    public Map<String, Long> leaks() {
        byte[] text = new byte[TEXT_BYTES];
        control("leaks").invokeVoid(new Object[] {text, (long) text.length});
        Map<String, Long> counts = new TreeMap<>();
        Native.toString(text).lines().map(line -> line.split(" ", 2)).forEach(words -> {
            counts.put(words[1], Long.parseLong(words[0]));
        });
        return counts;
    }

    /** Returns the sum of the {@link #leaks}. */
    public long leakCount() {
        return leaks().values().stream().mapToLong(Long::longValue).sum();
    }

    /** Returns the misuses so far that a real driver might have answered with a crash or with wrong bytes. */
    public List<String> violations() {
        return violations(false);
    }

    /** Returns the {@link #violations} and forgets them. */
    public List<String> takeViolations() {
        return violations(true);
    }

    /** Fails unless there is no violation and nothing is held. */
    public void assertClean() {
        if (!violations().isEmpty() || !leaks().isEmpty()) {
            throw new AssertionError(this + " still holds " + leaks() + ", and saw the violations " + violations());
        }
    }

    /** Ends the fake driver's threads, even if a plugin keeps its libraries loaded, and deletes the files. */
    @Override
    public synchronized void close() {
        if (closed) {
            return;
        }
        resume();
        control("end_threads").invokeVoid(new Object[0]);
        closed = true;
        core.close();
        try {
            Toolchain.delete(folder);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public String toString() {
        return "The " + vendor + " double";
    }

    private List<String> violations(boolean clear) {
        byte[] text = new byte[TEXT_BYTES];
        control("violations").invokeVoid(new Object[] {text, (long) text.length, clear ? 1 : 0});
        return Native.toString(text).lines().toList();
    }

    private void setPaused(long stream, boolean paused) {
        if (control("pause_stream").invokeInt(new Object[] {stream, paused ? 1 : 0}) == 0) {
            throw new IllegalArgumentException("0x" + Long.toHexString(stream) + " is not a created stream.");
        }
    }

    private void access(long address, byte[] data, boolean writing) {
        if (control("access").invokeInt(new Object[] {address, data, (long) data.length, writing ? 1 : 0}) != 0) {
            throw new IllegalArgumentException("No memory of the double is at 0x" + Long.toHexString(address) + ".");
        }
    }

    private Function control(String name) {
        if (closed) {
            throw new IllegalStateException(this + " is closed.");
        }
        return core.getFunction("double_" + name);
    }

    /** Describes a copy. */
    public static final class Builder {
        private final Vendor vendor;
        private final Map<String, Long> settings = new HashMap<>();
        private final Set<String> hidden = new TreeSet<>();
        private boolean dependencyMissing;

        private Builder(Vendor vendor) {
            this.vendor = vendor;
        }

        /** Sets the number of devices, from 0 to 16. */
        public Builder devices(int count) {
            if (count < 0 || count > MAX_DEVICES) {
                throw new IllegalArgumentException("A double has 0 to " + MAX_DEVICES + " devices, not " + count + ".");
            }
            return set("devices", count);
        }

        /** Sets each device's memory. Only the bytes that are touched take memory on the host. */
        public Builder capacity(long bytes) {
            return set("capacity", bytes);
        }

        /** Makes the HIP double behave as 5.2.3, with its struct layout, IPC flag and symbols, and not as 6.3.3. */
        public Builder hip5() {
            return set("version", 50_221_153).without("hipLaunchHostFunc");
        }

        /**
         * Sets anything else. A switch is 0 or 1.
         *
         * <ul>
         *   <li>{@code lag_micros}: how long work stays queued unless someone waits for it; 200.
         *   <li>{@code peers}, {@code virtual_memory}, {@code mapped_memory}: whether the devices have these; on.
         *   <li>{@code ipc}, {@code capability_major}: CUDA's attributes of these names; on and 8.
         *   <li>{@code foreign_capture}: 1 while another library captures a graph in global mode.
         *   <li>{@code pinned_limit}: the largest pinned allocation; 8 GiB.
         *   <li>{@code version}: what the driver reports. BANG's and AscendCL's is major * 10000 + minor * 100 + patch.
         *   <li>{@code free_waits}: whether CUDA's and BANG's free waits for queued work, which neither promises; off.
         *   <li>{@code set_device_binds_context}: whether {@code cnrtSetDevice} also serves CNDrv; off.
         *   <li>{@code busy_code}: CNRT's answer for unfinished work; 1, though its header's text says 632014.
         *   <li>{@code join_millis}: how long a rank waits for each of the others, to join or to connect; 60000.
         *   <li>{@code clique_id_once}: whether CNCL, like the real one, refuses an id's second use in a process; on.
         *   <li>{@code leaving_waits}: whether a rank that leaves in good order waits for the others to leave; off.
         *   <li>{@code chip}: 310 for an Ascend 310P, 910 for a 910A or 950; otherwise it behaves as a 910B.
         *   <li>{@code parameter_summaries}: whether Ascend kernels describe their parameters; on.
         * </ul>
         */
        public Builder set(String setting, long value) {
            settings.put(setting, value);
            return this;
        }

        /** Leaves symbols out of the libraries. */
        public Builder without(String... symbols) {
            hidden.addAll(List.of(symbols));
            return this;
        }

        /** Makes the libraries depend on {@link DriverDouble#MISSING_DEPENDENCY}, so that none of them loads. */
        public Builder withMissingDependency() {
            dependencyMissing = true;
            return this;
        }

        /** Links the copy, after compiling what has changed since the last build. */
        public DriverDouble build() {
            Prerequisites.compiler();
            Prerequisites.headerOptions(vendor);
            try {
                Path folder = Toolchain.newFolder("copies");
                Path core = new Linker(vendor, folder).link(settings, hidden, dependencyMissing);
                return new DriverDouble(vendor, folder, core);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }
}
