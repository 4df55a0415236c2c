package io.accelport.registry.internal.validation;

import io.accelport.spi.AllocatorHooks;
import io.accelport.spi.Backend;
import io.accelport.spi.HostMemory;
import io.accelport.spi.HostRegion;
import io.accelport.spi.StreamProvider;
import java.util.Arrays;

/** Waits for each copy and fill, and compares both ends of its range, which is where a wrong size or offset shows. */
final class ReadBack {
    private static final int END_BYTES = 4096;

    /** One side of a copy. */
    @FunctionalInterface
    private interface Side {
        /** A read that leaves a byte out gives {@code unread} in its place. */
        byte[] read(long offset, byte[] unread);
    }

    private final AllocatorHooks memory;
    private final StreamProvider streams;
    private final CallLog callLog;
    private final HandleTable handleTable;

    ReadBack(Backend backend, CallLog callLog, HandleTable handleTable) {
        this.handleTable = handleTable;
        this.memory = backend.memory();
        this.streams = backend.streams();
        this.callLog = callLog;
    }

    void check(Call call) {
        switch (call.name()) {
            case "upload" -> compare("C2", call, call.region(2).size(), host(call.region(2)), device(call, 3));
            case "download" -> compare("C3", call, call.region(3).size(), host(call.region(3)), device(call, 2));
            case "copy" -> compare("C4", call, call.number(4), device(call, 2), device(call, 3));
            case "fill" -> compare("C5", call, call.number(3), repeated((byte) call.number(4)), device(call, 2));
            default -> {}
        }
    }

    private void compare(String rule, Call call, long bytes, Side one, Side other) {
        if (handleTable.isCapturing(call.device(), call.number(1))) {
            // The copy has not run, and a wait would invalidate the capture.
            return;
        }
        streams.synchronizeStream(call.device(), call.number(1));
        int length = (int) Math.min(END_BYTES, bytes);
        for (long offset : length == bytes ? new long[] {0} : new long[] {0, bytes - length}) {
            byte[] first = one.read(offset, new byte[length]);
            byte[] opposite = new byte[length];
            for (int i = 0; i < length; i++) {
                opposite[i] = (byte) ~first[i];
            }
            int wrong = Arrays.mismatch(first, other.read(offset, opposite));
            callLog.require(wrong < 0, rule, call, () -> "left a wrong byte at offset " + (offset + wrong));
        }
    }

    private static Side repeated(byte value) {
        return (offset, bytes) -> {
            Arrays.fill(bytes, value);
            return bytes;
        };
    }

    private static Side host(HostRegion region) {
        return (offset, bytes) -> {
            region.window(offset, bytes.length).get(bytes);
            return bytes;
        };
    }

    private Side device(Call call, int addressArgument) {
        return (offset, bytes) -> {
            HostRegion scratch = HostRegion.at(HostMemory.allocate(bytes.length, 64), bytes.length);
            scratch.window(0, bytes.length).put(bytes);
            // If either call fails the copy may still be running, and the memory is better lost than freed.
            memory.download(call.device(), call.number(1), call.number(addressArgument) + offset, scratch);
            streams.synchronizeStream(call.device(), call.number(1));
            scratch.window(0, bytes.length).get(bytes);
            HostMemory.free(scratch.address());
            return bytes;
        };
    }
}
