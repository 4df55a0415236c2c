package io.accelport.plugin.npu;

import io.accelport.plugin.support.Scratch;
import io.accelport.plugin.support.backend.CallChecks;
import io.accelport.spi.BadArgumentException;
import io.accelport.spi.StreamProvider;
import io.accelport.spi.memory.IpcMemory;
import java.util.Optional;

/** Shared device memory. A handle is a key in text, by which both sides also close it. */
record NpuIpcMemory(IpcApi api, CallChecks checks, StreamProvider streams, IpcImports imports) implements IpcMemory {
    private static final int KEY_BYTES = 65;

    /** The importer is not known when a key is made, so whoever is given the key may use it. */
    private static final long EXPORT_TO_ANY_PROCESS = 1;

    private static final long IMPORT_WITH_PEER_ACCESS = 1;

    interface IpcApi {
        int aclrtIpcMemGetExportKey(long address, long bytes, long keyOut, long keyBytes, long flags);

        int aclrtIpcMemImportByKey(long addressOut, long key, long flags);

        int aclrtIpcMemClose(long key);
    }

    static Optional<NpuIpcMemory> find(Cann cann, StreamProvider streams, IpcImports imports) {
        return cann.bindIfComplete(IpcApi.class).map(api -> new NpuIpcMemory(api, cann.checks(), streams, imports));
    }

    @Override
    public byte[] export(int device, long address, long bytes) {
        try (Scratch scratch = Scratch.open()) {
            long key = scratch.allocate(KEY_BYTES);
            int status = api.aclrtIpcMemGetExportKey(address, bytes, key, KEY_BYTES, EXPORT_TO_ANY_PROCESS);
            checks.check(status, device, "aclrtIpcMemGetExportKey");
            return scratch.getBytes(key, KEY_BYTES);
        }
    }

    @Override
    public void withdraw(int device, long address, byte[] handle) {
        close(device, handle);
    }

    @Override
    public long openImport(int device, byte[] handle, long bytes) {
        CallChecks.requireLength(handle, KEY_BYTES, "An IPC memory key");
        if (handle[0] == 0 || handle[KEY_BYTES - 1] != 0) {
            throw new BadArgumentException("An IPC memory key is text that ends in a zero, and this one is not.");
        }
        return imports.open(device, handle, bytes, () -> map(device, handle));
    }

    private long map(int device, byte[] key) {
        try (Scratch scratch = Scratch.open()) {
            long out = scratch.word();
            int status = api.aclrtIpcMemImportByKey(out, scratch.bytes(key), IMPORT_WITH_PEER_ACCESS);
            checks.checkInput(status, device, "aclrtIpcMemImportByKey", "The driver refused the IPC key");
            return scratch.getLong(out);
        }
    }

    @Override
    public void closeImport(int device, long address, long bytes, byte[] handle) {
        CallChecks.releaseAfter(
                () -> streams.synchronizeDevice(device),
                () -> imports.close(device, handle, () -> close(device, handle)));
    }

    private void close(int device, byte[] key) {
        try (Scratch scratch = Scratch.open()) {
            checks.check(api.aclrtIpcMemClose(scratch.bytes(key)), device, "aclrtIpcMemClose");
        }
    }
}
