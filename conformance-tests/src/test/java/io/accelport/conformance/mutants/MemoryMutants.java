package io.accelport.conformance.mutants;

import static io.accelport.conformance.mutants.Mutant.mutant;
import static io.accelport.conformance.mutants.Mutant.refuseIf;

import io.accelport.spi.DriverException;
import io.accelport.spi.HostRegion;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.LongUnaryOperator;

/** Faults in allocating, copying and the transport converter. */
final class MemoryMutants {
    private static final long LOW_32_BITS = 0xffff_ffffL;

    static final List<Mutant> ALL = List.of(
            mutant("M1", "an alignment of 48", "it is 48", faults -> faults.replace("alignment", call -> 48)),
            mutant(
                    "M2",
                    "misaligned allocations",
                    "a multiple of 512",
                    faults -> faults.replace(
                                    "allocate",
                                    call -> (Long) call.with(1, call.number(1) + 8)
                                                    .proceed()
                                            + 8)
                            .ignore("free")),
            mutant("M3", "overlapping allocations", "overlap", faults -> {
                AtomicLong next = new AtomicLong(1 << 20);
                faults.replace("allocate", call -> next.getAndAdd(Math.max(512, call.number(1) & -512)))
                        .ignore("free");
            }),
            mutant(
                    "M4",
                    "out of memory reported as another error",
                    "it threw DriverException",
                    faults -> faults.misreport("allocate", DriverException::new)),
            mutant(
                    "M4",
                    "an allocation cut to 32 bits",
                    "it succeeded",
                    faults -> resize(faults, "allocate", 1, bytes -> bytes & LOW_32_BITS)
                            .ignore("free")),
            mutant("M5", "an out-of-memory error that sticks", "sticky", faults -> {
                AtomicBoolean failed = new AtomicBoolean();
                faults.before("allocate", call -> failed.set(call.number(1) > 1L << 32))
                        .before("download", call -> refuseIf(failed.get(), "sticky"));
            }),
            mutant(
                    "M6",
                    "more free memory than there is",
                    "free bytes",
                    faults -> faults.replace("freeBytes", call -> Long.MAX_VALUE)),
            mutant("M6", "no free memory, ever", "0 each time", faults -> faults.replace("freeBytes", call -> 0L)),
            mutant("M7", "a free that leaks", "they fell", faults -> faults.ignore("free")),
            new Mutant(
                    "M8",
                    "a free that does not wait for queued work",
                    "queued before the free",
                    plugin -> plugin.model.freeWaits(false)),
            mutant("M9", "threads that each think the memory is theirs", "to be apart", faults -> {
                ThreadLocal<AtomicLong> next = ThreadLocal.withInitial(() -> new AtomicLong(1 << 20));
                faults.replace("allocate", call -> next.get().getAndAdd(1 << 14))
                        .ignore("free");
            }),
            mutant(
                    "C1",
                    "an upload that drops its last byte",
                    "upload of size 1",
                    faults -> shorten(faults, "upload", 2, bytes -> bytes - 1)),
            mutant(
                    "C2",
                    "an upload that aligns its target",
                    "an upload of size 2 at offset 1025",
                    faults -> resize(faults, "upload", 3, address -> address & -4)),
            mutant(
                    "C3",
                    "a download that drops its last byte",
                    "a download of size 1 ",
                    faults -> shorten(faults, "download", 3, bytes -> bytes - 1)),
            mutant(
                    "C4",
                    "a copy that drops its last byte",
                    "a copy of size 1 ",
                    faults -> resize(faults, "copy", 4, bytes -> bytes - 1)),
            mutant(
                    "C4",
                    "a copy that needs aligned addresses",
                    "unaligned",
                    faults -> faults.before(
                            "copy", call -> refuseIf(((call.number(2) | call.number(3)) & 63) != 0, "unaligned"))),
            mutant(
                    "C5",
                    "a fill of whole words",
                    "byte 1025 is 0x00",
                    faults -> resize(faults, "fill", 3, bytes -> (bytes + 3) & -4)),
            mutant(
                    "C5",
                    "a fill that stops short",
                    "a fill of size 1 ",
                    faults -> resize(faults, "fill", 3, bytes -> bytes - 1)),
            mutant(
                    "C6",
                    "an upload that ignores its stream",
                    "an upload to overwrite",
                    faults -> faults.replace("upload", Call::jumpTheQueue)),
            mutant(
                    "C7",
                    "a download that ignores its stream",
                    "a download to see",
                    faults -> faults.replace("download", Call::jumpTheQueue)),
            mutant(
                    "C8",
                    "a fill that ignores its stream",
                    "a fill to overwrite",
                    faults -> faults.replace("fill", Call::jumpTheQueue)),
            mutant(
                    "C9",
                    "a copy whose size is cut to 32 bits",
                    "a copy of 4294975491 bytes",
                    faults -> resize(faults, "copy", 4, bytes -> bytes & LOW_32_BITS)),
            mutant(
                    "C10",
                    "an upload whose size is cut to 32 bits",
                    "an upload of 4294975491 bytes",
                    faults -> shorten(faults, "upload", 2, bytes -> bytes & LOW_32_BITS)),
            mutant(
                    "T1",
                    "a send of the allocation's start in place of a slice",
                    "at offset 129",
                    faults -> resize(faults, "prepareToSend", 2, address -> address & -512)),
            mutant(
                    "T2",
                    "a send that ignores its stream",
                    "an earlier write",
                    faults -> faults.replace("prepareToSend", Call::jumpTheQueue)),
            mutant("T3", "a land that does nothing", "a copy after land", faults -> faults.ignore("land")),
            mutant("T4", "one staging buffer for all transfers", "overlapping receives", faults -> {
                AtomicReference<Object> only = new AtomicReference<>();
                faults.replace(
                        "allocateToReceive", call -> only.updateAndGet(kept -> kept == null ? call.proceed() : kept));
            }));

    private MemoryMutants() {}

    /** Changes a size or an address, and drops a call that is left with nothing to do. */
    static Faults resize(Faults faults, String method, int argument, LongUnaryOperator change) {
        return faults.replace(method, call -> {
            long changed = change.applyAsLong(call.number(argument));
            return changed == 0 ? null : call.with(argument, changed).proceed();
        });
    }

    private static void shorten(Faults faults, String method, int argument, LongUnaryOperator change) {
        faults.instead(method, call -> {
            HostRegion region = call.region(argument);
            long size = change.applyAsLong(region.size());
            if (size > 0) {
                call.with(argument, region.slice(0, size)).proceed();
            }
        });
    }
}
