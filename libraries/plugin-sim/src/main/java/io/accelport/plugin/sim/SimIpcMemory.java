package io.accelport.plugin.sim;

import io.accelport.plugin.sim.AddressSpace.Mapping;
import io.accelport.plugin.sim.AddressSpace.Origin;
import io.accelport.spi.BadArgumentException;
import io.accelport.spi.memory.IpcMemory;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/** Sharing between the backends of one simulator, which stand for processes. An import gets an address of its own. */
final class SimIpcMemory implements IpcMemory {
    private static final int HANDLE_BYTES = 3 * Long.BYTES;

    private final Driver driver;
    private final Map<Long, Storage> exportsByAddress = new HashMap<>();
    private int imports;

    SimIpcMemory(Driver driver) {
        this.driver = driver;
    }

    @Override
    public byte[] export(int device, long address, long bytes) {
        return driver.call(Call.EXPORT, device, on -> {
            Mapping allocation = driver.addresses.exactly(Origin.ALLOCATION, on, address, bytes);
            Misuse.unless(
                    exportsByAddress.putIfAbsent(address, allocation.storage()) == null,
                    "the allocation is already exported");
            return handleOf(address);
        });
    }

    @Override
    public void withdraw(int device, long address, byte[] handle) {
        driver.run(
                Call.WITHDRAW,
                device,
                on -> Misuse.unless(
                        Arrays.equals(handle, handleOf(address)) && exportsByAddress.remove(address) != null,
                        "the address is not exported under that handle"));
    }

    @Override
    public long openImport(int device, byte[] handle, long bytes) {
        return driver.call(Call.OPEN_IMPORT, device, on -> {
            long exported =
                    handle.length == HANDLE_BYTES ? ByteBuffer.wrap(handle).getLong() : 0;
            Storage storage = exportsByAddress.get(exported);
            // Handles come from outside, so a bad one is not the caller's violation.
            if (storage == null || storage.size() != bytes || !Arrays.equals(handle, handleOf(exported))) {
                throw new BadArgumentException(driver.error(
                        device, Call.OPEN_IMPORT, Code.INVALID_VALUE, "the handle names no live export of that size"));
            }
            long address = driver.addresses.claim(bytes, driver.model.alignment());
            driver.addresses.add(Origin.IMPORT, on, address, storage);
            imports++;
            return address;
        });
    }

    @Override
    public void closeImport(int device, long address, long bytes, byte[] handle) {
        driver.run(Call.CLOSE_IMPORT, device, on -> {
            Mapping mapping = driver.addresses.exactly(Origin.IMPORT, on, address, bytes);
            driver.beforeFree(on);
            driver.addresses.remove(mapping);
            imports--;
        });
    }

    void forget(Mapping allocation) {
        exportsByAddress.remove(allocation.address());
    }

    int liveImports() {
        return imports;
    }

    private byte[] handleOf(long address) {
        return ByteBuffer.allocate(HANDLE_BYTES)
                .putLong(address)
                .putLong(driver.identity.getMostSignificantBits())
                .putLong(driver.identity.getLeastSignificantBits())
                .array();
    }
}
