package io.accelport.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import io.accelport.plugin.support.backend.AddressTable;
import io.accelport.runtime.Accelport;
import io.accelport.runtime.DeviceBuffer;
import io.accelport.runtime.DeviceStream;
import io.accelport.spi.*;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

/** A driver that knows only handles and offsets keeps the rules, and works through the runtime. */
class InventedAddressesTest implements QuickConformance {
    private static final long CAPACITY = 1 << 30;

    @Override
    public BackendProvider provider() {
        return new BackendProvider() {
            @Override
            public BackendInfo info() {
                return BackendInfo.builder(SPI_VERSION, "handles").build();
            }

            @Override
            public Backend open(BackendContext context) {
                return new Driver();
            }
        };
    }

    @Test
    void theRuntimeCutsBlocksFromAnInventedAddress() {
        try (Accelport port =
                        Accelport.open(options -> options.onlyGivenProviders().provider(provider()));
                DeviceStream stream = port.device("handles:0").newStream();
                DeviceBuffer first = stream.allocate(3);
                DeviceBuffer second = stream.allocate(3)) {
            byte[] back = new byte[3];
            stream.copy(new byte[] {1, 2, 3}, first);
            stream.copy(first, second);
            stream.copy(second, back);

            assertThat(back).containsExactly(1, 2, 3);
        }
    }

    /** A buffer's handle is its address on the host, which the core never sees. */
    private static final class Driver implements Backend, DeviceGuardProvider, AllocatorHooks {
        private final AddressTable table = new AddressTable();
        private final AtomicLong free = new AtomicLong(CAPACITY);

        @Override
        public DeviceGuardProvider devices() {
            return this;
        }

        @Override
        public AllocatorHooks memory() {
            return this;
        }

        @Override
        public int count() {
            return 1;
        }

        @Override
        public DeviceProperties properties(int device) {
            return DeviceProperties.of("Handles and offsets", CAPACITY);
        }

        @Override
        public long bind(int device) {
            return 0;
        }

        @Override
        public void restore(long token) {}

        @Override
        public long allocate(int device, long bytes) {
            if (free.getAndUpdate(left -> left < bytes ? left : left - bytes) < bytes) {
                throw new OutOfDeviceMemoryException("There is no room for " + bytes + " bytes.");
            }
            return table.add(HostMemory.allocate(bytes, 16), bytes);
        }

        @Override
        public void free(int device, long address, long bytes) {
            HostMemory.free(table.remove(address));
            free.addAndGet(bytes);
        }

        @Override
        public long freeBytes(int device) {
            return free.get();
        }

        @Override
        public void upload(int device, long stream, HostRegion source, long target) {
            source.copyTo(range(target, source.size()));
        }

        @Override
        public void download(int device, long stream, long source, HostRegion target) {
            range(source, target.size()).copyTo(target);
        }

        @Override
        public void copy(int device, long stream, long source, long target, long bytes) {
            range(source, bytes).copyTo(range(target, bytes));
        }

        private HostRegion range(long address, long bytes) {
            return HostRegion.at(table.handle(address) + table.offset(address), bytes);
        }
    }
}
