package io.accelport.plugin.bang;

import io.accelport.plugin.support.Scratch;
import io.accelport.plugin.support.backend.CallChecks;
import io.accelport.spi.StreamProvider;
import io.accelport.spi.memory.IpcMemory;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Shared device memory. A handle has a pointer's type, but is a number that means the same in every process. */
record BangIpcMemory(CnrtApi api, CallChecks checks, StreamProvider queues) implements IpcMemory {
    @Override
    public byte[] export(int device, long address, long bytes) {
        long handle = checks.longFrom(device, "cnrtAcquireMemHandle", out -> api.cnrtAcquireMemHandle(out, address));
        return ByteBuffer.allocate(Long.BYTES)
                .order(ByteOrder.nativeOrder())
                .putLong(handle)
                .array();
    }

    @Override
    public long openImport(int device, byte[] handle, long bytes) {
        CallChecks.requireLength(handle, Long.BYTES, "An IPC memory handle");
        long number = ByteBuffer.wrap(handle).order(ByteOrder.nativeOrder()).getLong();
        try (Scratch scratch = Scratch.open()) {
            long out = scratch.word();
            int status = api.cnrtMapMemHandle(out, number, 0);
            checks.checkInput(status, device, "cnrtMapMemHandle", "The driver refused the IPC handle");
            return scratch.getLong(out);
        }
    }

    @Override
    public void closeImport(int device, long address, long bytes, byte[] handle) {
        CallChecks.releaseAfter(
                () -> queues.synchronizeDevice(device),
                () -> checks.check(api.cnrtUnMapMemHandle(address), device, "cnrtUnMapMemHandle"));
    }
}
