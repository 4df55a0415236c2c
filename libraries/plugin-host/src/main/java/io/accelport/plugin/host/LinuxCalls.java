package io.accelport.plugin.host;

import io.accelport.plugin.support.DriverLibrary;
import io.accelport.plugin.support.Scratch;
import io.accelport.plugin.support.Symbol;
import io.accelport.spi.BackendContext;
import java.lang.invoke.MethodHandles;

/** The system calls behind virtual memory. This is the only class that needs {@code plugin-support}. */
final class LinuxCalls implements AutoCloseable {
    static final long FAILED = -1;

    private static final int PROT_NONE = 0;
    private static final int PROT_READ_WRITE = 3;
    private static final int MAP_SHARED = 0x01;
    private static final int MAP_PRIVATE_ANONYMOUS = 0x22;
    private static final int MAP_FIXED = 0x10;
    private static final int MFD_CLOEXEC = 1;
    private static final int FALLOC_PUNCH_HOLE_KEEP_SIZE = 3;

    interface Libc {
        @Symbol("memfd_create")
        int memfdCreate(long name, int flags);

        int ftruncate(int file, long length);

        int fallocate(int file, int mode, long offset, long length);

        int close(int file);

        long mmap(long address, long length, int protection, int flags, int file, long offset);

        int munmap(long address, long length);
    }

    private final DriverLibrary library;
    private final Libc libc;

    LinuxCalls(BackendContext context) {
        library = DriverLibrary.openC(context);
        try {
            libc = library.bind(MethodHandles.lookup(), Libc.class);
        } catch (RuntimeException | Error e) {
            library.close();
            throw e;
        }
    }

    /** Creates a file that lives in memory, and returns its descriptor or {@link #FAILED}. */
    int createFile() {
        try (Scratch scratch = Scratch.open()) {
            return libc.memfdCreate(scratch.string("accelport-host"), MFD_CLOEXEC);
        }
    }

    boolean resize(int file, long length) {
        return libc.ftruncate(file, length) == 0;
    }

    /** Gives the memory behind a part of the file back to the system. */
    boolean discard(int file, long offset, long length) {
        return libc.fallocate(file, FALLOC_PUNCH_HOLE_KEEP_SIZE, offset, length) == 0;
    }

    void closeFile(int file) {
        // The descriptor is gone whatever the result.
        libc.close(file);
    }

    /** Returns aligned addresses that nothing may touch, or {@link #FAILED}. */
    long reserve(long length, long alignment) {
        long start = libc.mmap(0, length + alignment, PROT_NONE, MAP_PRIVATE_ANONYMOUS, -1, 0);
        if (start == FAILED) {
            return FAILED;
        }
        long address = (start + alignment - 1) & -alignment;
        // Trimming the ends can fail only at the limit of mappings, and then costs nothing but addresses.
        if (address > start) {
            libc.munmap(start, address - start);
        }
        libc.munmap(address + length, start + alignment - address);
        return address;
    }

    boolean unreserve(long address, long length) {
        return libc.munmap(address, length) == 0;
    }

    boolean map(long address, long length, int file, long offset) {
        return libc.mmap(address, length, PROT_READ_WRITE, MAP_SHARED | MAP_FIXED, file, offset) != FAILED;
    }

    /** Replaces a mapping in one step, so that no other thread can be given its addresses. */
    boolean unmap(long address, long length) {
        return libc.mmap(address, length, PROT_NONE, MAP_PRIVATE_ANONYMOUS | MAP_FIXED, -1, 0) != FAILED;
    }

    @Override
    public void close() {
        library.close();
    }
}
