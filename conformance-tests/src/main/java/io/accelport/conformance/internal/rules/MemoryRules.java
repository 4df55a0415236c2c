package io.accelport.conformance.internal.rules;

import io.accelport.conformance.internal.rig.Bench;
import io.accelport.conformance.internal.rig.Bytes;
import io.accelport.conformance.internal.rig.Expect;
import io.accelport.conformance.internal.rig.Rig;
import io.accelport.conformance.internal.rig.SlowStream;
import io.accelport.conformance.internal.rig.Violation;
import io.accelport.spi.ByteSizes;
import io.accelport.spi.OutOfDeviceMemoryException;
import java.util.ArrayDeque;
import java.util.Deque;

final class MemoryRules {
    static final Chapter CHAPTER = Chapter.of(
            "Allocator hooks",
            new Rule(
                    "M1",
                    "The alignment is a power of two, the padding is not negative, and neither changes",
                    MemoryRules::geometry),
            new Rule("M2", "Every address is a multiple of the alignment, and never 0", MemoryRules::aligned),
            new Rule("M3", "Live allocations do not overlap", MemoryRules::apart),
            new Rule(
                    "M4",
                    "Asking for more than the device has throws `OutOfDeviceMemoryException`",
                    MemoryRules::outOfMemory),
            new Rule("M5", "A device stays usable after it has run out of memory", MemoryRules::recovers),
            new Rule(
                    "M6",
                    "The free bytes are at most the device's size, and above 0 while allocations succeed",
                    MemoryRules::freeBytes),
            new Rule("M7", "Freeing gives the memory back", MemoryRules::givesBack),
            new Rule("M8", "Freeing lets queued work that uses the memory finish first", MemoryRules::freeWaits),
            new Rule("M9", "Many threads can allocate and free at once", MemoryRules::concurrent));

    private static final int[] SIZES = {1, 3, 17, 100, 255, 256, 513, 4097, 65_537, (1 << 20) + 1, 7, 2 << 20};
    private static final int LEAK_ROUNDS = 4;

    private MemoryRules() {}

    private static void geometry(Rig rig) {
        var memory = rig.session().memory();
        int alignment = memory.alignment();
        int padding = memory.padding();
        Expect.that(alignment > 0 && Integer.bitCount(alignment) == 1, "a power of two", "it is " + alignment);
        Expect.that(padding >= 0, "a padding of 0 or more", "it is " + padding);
        rig.device().expectWorking("when first used");
        Expect.same("the alignment", alignment, memory.alignment());
        Expect.same("the padding", padding, memory.padding());
    }

    private static void aligned(Rig rig) {
        Bench device = rig.device();
        for (int size : SIZES) {
            Ranges.expectAligned(device.allocate(size), device.memory().alignment());
        }
    }

    private static void apart(Rig rig) {
        Bench device = rig.device();
        Ranges ranges = new Ranges();
        long[] addresses = new long[SIZES.length];
        for (int i = 0; i < SIZES.length; i++) {
            addresses[i] = ranges.add(device.allocate(SIZES[i]), SIZES[i]);
        }
        // Freed room is where an allocator's accounting goes wrong.
        for (int i = 0; i < SIZES.length; i += 2) {
            ranges.remove(addresses[i]);
            device.free(addresses[i]);
        }
        for (int i = SIZES.length - 2; i >= 0; i -= 2) {
            addresses[i] = ranges.add(device.allocate(SIZES[i]), SIZES[i]);
        }
        for (int i = 0; i < SIZES.length; i++) {
            device.write(addresses[i], Bytes.pattern(i, SIZES[i]));
        }
        for (int i = 0; i < SIZES.length; i++) {
            device.expect("an allocation to keep its bytes", addresses[i], Bytes.pattern(i, SIZES[i]));
        }
    }

    private static void outOfMemory(Rig rig) {
        Bench device = rig.device();
        long bytes = device.impossibleBytes();
        Expect.refusal(
                OutOfDeviceMemoryException.class,
                "allocating " + ByteSizes.format(bytes) + " of " + ByteSizes.format(device.totalBytes()),
                () -> device.allocate(bytes));
    }

    private static void recovers(Rig rig) {
        Bench device = rig.device();
        byte[] bytes = Bytes.pattern(5, 4096);
        long address = device.holding(bytes);
        outOfMemory(rig);
        device.expect("memory to keep its bytes after a refusal", address, bytes);
        device.expectWorking("after a refusal");
    }

    private static void freeBytes(Rig rig) {
        Bench device = rig.device();
        boolean anyFree = false;
        for (int round = 0; round < 2; round++) {
            long free = device.memory().freeBytes(0);
            long total = device.totalBytes();
            Expect.that(free >= 0 && free <= total, "0 to " + total + " free bytes", "there are " + free);
            anyFree |= free > 0;
            device.allocate(1 << 20);
        }
        Expect.that(anyFree, "some free bytes before an allocation that succeeds", "there were 0 each time");
    }

    private static void givesBack(Rig rig) {
        Bench device = rig.device();
        long bytes = leakProbeBytes(device);
        expectNoLeak(device, bytes, "allocating and freeing", () -> {
            long address = device.allocate(bytes);
            device.fill(device.defaultStream(), address, 1, Bytes.BLANK);
            device.free(address);
        });
    }

    /** Returns a size of which even a plugin that leaks every probe cannot exhaust the device. */
    static long leakProbeBytes(Bench device) {
        return Math.max(4096, Math.min(64 << 20, Long.highestOneBit(device.spareBytes() / 32)));
    }

    /** Another process may take memory at any moment, so only a loss in each of several tries counts. */
    static void expectNoLeak(Bench device, long bytes, String what, Runnable takeAndGiveBack) {
        long lost = 0;
        for (int attempt = 0; attempt < 3; attempt++) {
            long before = device.memory().freeBytes(0);
            for (int round = 0; round < LEAK_ROUNDS; round++) {
                takeAndGiveBack.run();
            }
            device.settle();
            lost = before - device.memory().freeBytes(0);
            if (lost <= LEAK_ROUNDS * bytes / 2) {
                return;
            }
        }
        throw new Violation(
                what + " " + ByteSizes.format(bytes) + " " + LEAK_ROUNDS
                        + " times to leave the free bytes as they were",
                "they fell each time that was tried, last by " + ByteSizes.format(lost));
    }

    private static void freeWaits(Rig rig) {
        Bench device = rig.device();
        byte[] bytes = Bytes.pattern(8, 1 << 20);
        SlowStream slow = device.slowStream();
        long other = device.newStream();
        long freed = device.holding(bytes);
        long witness = device.blank(bytes.length);
        device.copy(slow.delayed(), freed, witness, bytes.length);
        device.free(freed);
        for (int i = 0; i < 4; i++) {
            device.fill(other, device.allocate(bytes.length), bytes.length, (byte) 0);
        }
        device.streams().synchronizeStream(0, other);
        device.expect("a copy that was queued before the free to read the old bytes", witness, bytes);
    }

    private static void concurrent(Rig rig) {
        Bench device = rig.device();
        Ranges ranges = new Ranges();
        rig.onThreads(4, thread -> {
            Deque<Long> live = new ArrayDeque<>();
            for (int round = 0; round < 50; round++) {
                long bytes = 100 + 1000L * ((thread + round) % 9);
                live.add(ranges.add(device.allocate(bytes), bytes));
                if (round % 3 == 2) {
                    long oldest = live.remove();
                    ranges.remove(oldest);
                    device.free(oldest);
                }
            }
        });
    }
}
