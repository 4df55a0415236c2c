package io.accelport.conformance.mutants;

import static io.accelport.conformance.mutants.Mutant.mutant;

import io.accelport.spi.OutOfDeviceMemoryException;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/** Faults that give right results, and lose something each time. */
final class LeakMutants {
    private static final String DEVICE = "the used memory of device 0 grew";
    private static final String HEAP = "the Java heap grew";

    static final List<Mutant> ALL = List.of(
            mutant(
                    "U1",
                    "a refusal that keeps what it had got so far",
                    "rounds of asking for more than the device has",
                    faults -> loseOnRefusal(faults, "allocate")),
            mutant(
                    "U2",
                    "a staging buffer that is never freed",
                    "rounds of downloading",
                    faults -> faults.before("download", LeakMutants::loseDeviceMemory)),
            mutant(
                    "U3",
                    "a stream whose ring buffer outlives it",
                    "stream",
                    faults -> faults.before("destroyStream", LeakMutants::loseDeviceMemory)),
            mutant(
                    "U4",
                    "a refused pinning that keeps a table",
                    DEVICE,
                    faults -> loseOnRefusal(faults, "allocatePinned")),
            mutant(
                    "U5",
                    "a page table that outlives its mapping",
                    "rounds of mapping and using a new page",
                    faults -> faults.before("map", LeakMutants::loseDeviceMemory)),
            mutant(
                    "U6",
                    "arguments that are kept after their launch",
                    HEAP,
                    faults -> keepOnHeap(faults, "launch", 16 << 10)),
            mutant("U7", "a closed backend that stays in a list", HEAP, faults -> keepOnHeap(faults, "close", 1 << 20)),
            mutant(
                    "U8",
                    "a transport that loses a buffer with each message",
                    DEVICE,
                    faults -> faults.before("land", LeakMutants::loseDeviceMemory)));

    private LeakMutants() {}

    private static void loseDeviceMemory(Call call) {
        call.sound().memory().allocate(call.device(), 16 << 20);
    }

    private static void loseOnRefusal(Faults faults, String method) {
        faults.replace(method, call -> {
            try {
                return call.proceed();
            } catch (OutOfDeviceMemoryException e) {
                loseDeviceMemory(call);
                throw e;
            }
        });
    }

    private static void keepOnHeap(Faults faults, String method, int bytes) {
        Queue<byte[]> kept = new ConcurrentLinkedQueue<>();
        faults.before(method, call -> kept.add(new byte[bytes]));
    }
}
