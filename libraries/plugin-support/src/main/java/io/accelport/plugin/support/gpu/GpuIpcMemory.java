package io.accelport.plugin.support.gpu;

import io.accelport.plugin.support.Scratch;
import io.accelport.plugin.support.backend.CallChecks;
import io.accelport.plugin.support.backend.DriverSession;
import io.accelport.spi.BadArgumentException;
import io.accelport.spi.memory.IpcMemory;

/** Device memory shared through the driver's 64-byte handles. */
public final class GpuIpcMemory implements IpcMemory {
    private final GpuCalls calls;
    private final CallChecks checks;
    private final int importFlags;
    private final boolean knowsRanges;

    /**
     * Wraps a driver's calls.
     *
     * @param importFlags the driver's flag for enabling peer access when it is needed
     */
    public GpuIpcMemory(DriverSession session, GpuCalls calls, CallChecks checks, int importFlags) {
        this.calls = calls;
        this.checks = checks;
        this.importFlags = importFlags;
        knowsRanges = session.library().has(checks.symbol("addressRange"));
    }

    @Override
    public byte[] export(int device, long address, long bytes) {
        try (Scratch scratch = Scratch.open()) {
            long handle = scratch.allocate(GpuCalls.IPC_HANDLE_BYTES);
            checks.check(calls.exportMemory(handle, address), device, "exportMemory");
            return scratch.getBytes(handle, GpuCalls.IPC_HANDLE_BYTES);
        }
    }

    @Override
    public long openImport(int device, byte[] handle, long bytes) {
        CallChecks.requireLength(handle, GpuCalls.IPC_HANDLE_BYTES, "An IPC memory handle");
        try (Scratch scratch = Scratch.open()) {
            long out = scratch.word();
            int status = calls.importMemory(out, scratch.bytes(handle), importFlags);
            checks.checkInput(status, device, "importMemory", "The driver refused the IPC handle");
            long address = scratch.getLong(out);
            long mapped = mappedBytes(scratch, address);
            if (mapped < bytes) {
                checks.check(calls.closeImport(address), device, "closeImport");
                throw new BadArgumentException("The IPC handle is for " + mapped + " bytes, not " + bytes + ".");
            }
            return address;
        }
    }

    /** The size came from the other process too. Where the driver cannot confirm it, it is believed. */
    private long mappedBytes(Scratch scratch, long address) {
        long start = scratch.word();
        long size = scratch.word();
        return knowsRanges && calls.addressRange(start, size, address) == 0
                ? scratch.getLong(start) + scratch.getLong(size) - address
                : Long.MAX_VALUE;
    }

    @Override
    public void closeImport(int device, long address, long bytes, byte[] handle) {
        CallChecks.releaseAfter(
                () -> checks.check(calls.synchronizeDevice(), device, "synchronizeDevice"),
                () -> checks.check(calls.closeImport(address), device, "closeImport"));
    }
}
