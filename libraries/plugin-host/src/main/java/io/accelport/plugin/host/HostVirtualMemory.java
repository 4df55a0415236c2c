package io.accelport.plugin.host;

import io.accelport.spi.BackendContext;
import io.accelport.spi.BackendUnavailableException;
import io.accelport.spi.BadArgumentException;
import io.accelport.spi.ByteSizes;
import io.accelport.spi.DriverException;
import io.accelport.spi.memory.VirtualMemory;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Virtual memory on Linux. All pages are parts of one sparse file in memory, and a page's handle is its offset there.
 * Destroying a page punches a hole, and the file is closed with the last one. Native calls are bound on first use.
 */
final class HostVirtualMemory implements VirtualMemory {
    private static final long GRANULARITY = 2L << 20;

    /** Those on which the constants in {@link LinuxCalls} hold. */
    private static final Set<String> ARCHITECTURES =
            Set.of("amd64", "x86_64", "aarch64", "ppc64le", "riscv64", "s390x");

    private static final int DESCRIPTOR = 0;
    private static final int LENGTH = 1;

    private final BackendContext context;
    private final Machine machine;
    private final HostStreams streams;

    /** The file, while there are pages. Its monitor guards all the state here, for every generation. */
    private final long[] file;

    private final Map<Long, Long> pageSizes;
    private final NavigableMap<Long, Long> reservationSizes;
    private @Nullable LinuxCalls linux;
    private boolean probed;

    private HostVirtualMemory(BackendContext context, Machine machine, HostStreams streams) {
        // A copy of the one option that binding reads, since the original may lead to the predecessor.
        this.context =
                BackendContext.of(Map.of("binding", context.option("binding").orElse("")));
        this.machine = machine;
        this.streams = streams;
        file = machine.part("page file", () -> new long[2]);
        pageSizes = machine.part("pages", HashMap::new);
        reservationSizes = machine.part("reservations", TreeMap::new);
    }

    static Optional<HostVirtualMemory> wherePossible(BackendContext context, Machine machine, HostStreams streams) {
        boolean possible = System.getProperty("os.name", "").equals("Linux")
                && ARCHITECTURES.contains(System.getProperty("os.arch", ""))
                && hasPluginSupport();
        return possible ? Optional.of(new HostVirtualMemory(context, machine, streams)) : Optional.empty();
    }

    @Override
    public long granularity(int device) {
        synchronized (file) {
            if (!probed && pageSizes.isEmpty()) {
                int descriptor = linux().createFile();
                if (descriptor == LinuxCalls.FAILED) {
                    throw new BackendUnavailableException(
                            "The system call memfd_create failed. A sandbox may forbid it.");
                }
                linux().closeFile(descriptor);
            }
            probed = true;
        }
        return GRANULARITY;
    }

    @Override
    public long reserve(int device, long bytes) {
        machine.checkAlive(device, "reserve");
        require(isWholePages(bytes), device, "a reservation that is not whole pages");
        synchronized (file) {
            long address = linux().reserve(bytes, GRANULARITY);
            if (address == LinuxCalls.FAILED) {
                throw Machine.outOfMemory(device, "mmap", "no room for " + ByteSizes.format(bytes) + " of addresses");
            }
            reservationSizes.put(address, bytes);
            return address;
        }
    }

    @Override
    public void unreserve(int device, long address, long bytes) {
        synchronized (file) {
            require(reservationSizes.getOrDefault(address, -1L) == bytes, device, "a range that is not a reservation");
            check(linux().unreserve(address, bytes), device, "munmap");
            reservationSizes.remove(address);
        }
    }

    @Override
    public long createPage(int device, long bytes) {
        machine.checkAlive(device, "createPage");
        require(isWholePages(bytes), device, "a page size that is not a multiple of the granularity");
        machine.take(device, "createPage", bytes);
        try {
            return appendPage(device, bytes);
        } catch (RuntimeException | Error e) {
            machine.giveBack(bytes);
            throw e;
        }
    }

    @Override
    public void destroyPage(int device, long page, long bytes) {
        synchronized (file) {
            requirePage(device, page, bytes);
            check(linux().discard(descriptor(), page, bytes), device, "fallocate");
            pageSizes.remove(page);
            machine.giveBack(bytes);
            closeFileIfEmpty();
        }
    }

    @Override
    public void map(int device, long address, long bytes, long page) {
        machine.checkAlive(device, "map");
        synchronized (file) {
            requirePage(device, page, bytes);
            requireReserved(device, address, bytes);
            if (!linux().map(address, bytes, descriptor(), page)) {
                throw Machine.outOfMemory(device, "mmap", "the process may have reached vm.max_map_count");
            }
        }
    }

    @Override
    public void unmap(int device, long address, long bytes) {
        unmapAll(device, address, bytes, 1, () -> {});
    }

    @Override
    public void unmapAll(int device, long address, long pageBytes, int count, Runnable afterEach) {
        streams.drain(device);
        for (int i = 0; i < count; i++) {
            synchronized (file) {
                requireReserved(device, address + i * pageBytes, pageBytes);
                check(linux().unmap(address + i * pageBytes, pageBytes), device, "mmap");
            }
            afterEach.run();
        }
    }

    @Override
    public void grantAccess(int device, long address, long bytes, int peer) {
        // The devices share one address space from the start.
    }

    @Override
    public boolean mapsPageTwice() {
        return true;
    }

    /** Gives back what the core could not, as on a lost device. */
    void releaseAll() {
        synchronized (file) {
            reservationSizes.forEach((address, bytes) -> linux().unreserve(address, bytes));
            reservationSizes.clear();
            if (!pageSizes.isEmpty()) {
                pageSizes.values().forEach(machine::giveBack);
                pageSizes.clear();
                closeFileIfEmpty();
            }
        }
    }

    void unbind() {
        synchronized (file) {
            if (linux != null) {
                linux.close();
                linux = null;
            }
        }
    }

    private long appendPage(int device, long bytes) {
        synchronized (file) {
            if (pageSizes.isEmpty()) {
                file[DESCRIPTOR] = linux().createFile();
                file[LENGTH] = 0;
                check(file[DESCRIPTOR] != LinuxCalls.FAILED, device, "memfd_create");
            }
            long page = file[LENGTH];
            if (!linux().resize(descriptor(), page + bytes)) {
                closeFileIfEmpty();
                throw Machine.outOfMemory(device, "ftruncate", "the process may have reached its limit on file size");
            }
            file[LENGTH] += bytes;
            pageSizes.put(page, bytes);
            return page;
        }
    }

    private void closeFileIfEmpty() {
        if (pageSizes.isEmpty()) {
            linux().closeFile(descriptor());
        }
    }

    private int descriptor() {
        return (int) file[DESCRIPTOR];
    }

    private LinuxCalls linux() {
        if (linux == null) {
            linux = new LinuxCalls(context);
        }
        return linux;
    }

    private void requirePage(int device, long page, long bytes) {
        require(pageSizes.getOrDefault(page, -1L) == bytes, device, "a page that does not exist");
    }

    /** A fixed mapping anywhere else would overwrite the JVM's own memory. */
    private void requireReserved(int device, long address, long bytes) {
        Map.Entry<Long, Long> around = reservationSizes.floorEntry(address);
        require(
                isWholePages(address)
                        && isWholePages(bytes)
                        && around != null
                        && address - around.getKey() <= around.getValue() - bytes,
                device,
                "a range that is not whole pages inside a reservation");
    }

    private static boolean isWholePages(long value) {
        return value > 0 && value % GRANULARITY == 0;
    }

    private static void require(boolean holds, int device, String mistake) {
        if (!holds) {
            throw new BadArgumentException("host:" + device + " was given " + mistake + ".");
        }
    }

    private static void check(boolean succeeded, int device, String call) {
        if (!succeeded) {
            throw new DriverException("host:" + device + ": the system call " + call + " failed.");
        }
    }

    static boolean hasPluginSupport() {
        try {
            Class<?> support = Class.forName(
                    "io.accelport.plugin.support.DriverLibrary", false, HostVirtualMemory.class.getClassLoader());
            return HostVirtualMemory.class.getModule().canRead(support.getModule());
        } catch (ClassNotFoundException | LinkageError absent) {
            return false;
        }
    }
}
