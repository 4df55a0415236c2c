package io.accelport.conformance.mutants;

import static io.accelport.conformance.mutants.MemoryMutants.resize;
import static io.accelport.conformance.mutants.Mutant.mutant;
import static io.accelport.conformance.mutants.Mutant.refuseIf;

import io.accelport.plugin.sim.Simulator;
import io.accelport.spi.DriverException;
import io.accelport.spi.memory.VirtualMemory;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;

/** Faults in pinned, virtual, peer and shared memory. */
final class MemoryKindMutants {
    private static final long PAGE = 2 << 20;

    static final List<Mutant> ALL = List.of(
            mutant(
                    "P1",
                    "misaligned pinned memory",
                    "a multiple of 16",
                    faults -> faults.replace(
                                    "allocatePinned",
                                    call -> (Long) call.with(1, call.number(1) + 8)
                                                    .proceed()
                                            + 8)
                            .ignore("freePinned")),
            mutant(
                    "P2",
                    "memory that is pinned for one device",
                    "not pinned here",
                    faults -> onPinnedUpload(faults, call -> {
                        refuseIf(call.device() != 0, "not pinned here");
                        return call.proceed();
                    })),
            mutant(
                    "P3",
                    "a shortcut for pinned memory that ignores the stream",
                    "an upload to overwrite",
                    faults -> onPinnedUpload(faults, Call::jumpTheQueue)),
            mutant(
                    "P4",
                    "a refusal to pin reported as another error",
                    "it threw DriverException",
                    faults -> faults.misreport("allocatePinned", DriverException::new)),
            mutant(
                    "V1",
                    "a granularity of 3 MiB",
                    "a power of two",
                    faults -> faults.replace("granularity", call -> 3L << 20)),
            mutant(
                    "V2",
                    "a reservation that takes memory",
                    "Expected reserve to succeed",
                    faults -> faults.before(
                            "reserve",
                            call -> refuseIf(
                                    call.number(1) > call.sound().memory().freeBytes(0), "out of memory"))),
            mutant(
                    "V3",
                    "a copy that stops at the end of a page",
                    "a copy to read across",
                    faults -> faults.replace(
                            "copy",
                            call -> call.with(4, Math.min(call.number(4), PAGE - call.number(2) % PAGE))
                                    .proceed())),
            mutant(
                    "V4",
                    "a map that clears the page",
                    "bring its bytes",
                    faults -> faults.instead("map", call -> {
                        call.proceed();
                        call.sound().memory().fill(0, Simulator.DEFAULT_STREAM, call.number(1), PAGE, (byte) 0);
                    })),
            new Mutant(
                    "V5",
                    "an unmap that does not wait for queued work",
                    "queued before the unmap",
                    plugin -> plugin.model.freeWaits(false)),
            mutant(
                    "V6",
                    "a page that does not fit reported as another error",
                    "it threw DriverException",
                    faults -> faults.misreport("createPage", DriverException::new)),
            mutant("V7", "a destroy that leaks the page", "they fell", faults -> faults.ignore("destroyPage")),
            mutant("V8", "a second mapping that gets a page of its own", "to show in the other", faults -> {
                Set<Long> mapped = new HashSet<>();
                faults.instead("map", call -> {
                    VirtualMemory memory =
                            call.sound().capability(VirtualMemory.class).orElseThrow();
                    call.with(3, mapped.add(call.number(3)) ? call.number(3) : memory.createPage(0, PAGE))
                            .proceed();
                });
            }),
            mutant(
                    "V9",
                    "a grant that does nothing",
                    "Expected copyPeer to succeed",
                    faults -> faults.ignore("grantAccess")),
            mutant("A1", "an error for access that is enabled already", "already enabled", faults -> {
                Set<Integer> enabled = new HashSet<>();
                faults.before("enableAccess", call -> refuseIf(!enabled.add(call.device()), "already enabled"));
            }),
            mutant(
                    "A2",
                    "a peer copy that drops its last byte",
                    "byte 8191",
                    faults -> resize(faults, "copyPeer", 6, bytes -> bytes - 1)),
            mutant(
                    "A3",
                    "a peer copy that ignores its stream",
                    "an earlier write",
                    faults -> faults.replace("copyPeer", Call::jumpTheQueue)),
            mutant("I1", "an import that is only a copy", "the exporter to see", faults -> {
                long[] copy = {0};
                faults.ignore("closeImport").replace("openImport", call -> {
                    if (copy[0] == 0) {
                        copy[0] = call.sound().memory().allocate(0, call.number(2));
                        call.sound()
                                .memory()
                                .copy(0, Simulator.DEFAULT_STREAM, (Long) call.proceed(), copy[0], call.number(2));
                    }
                    return copy[0];
                });
            }),
            new Mutant(
                    "I2",
                    "a close that does not wait for queued work",
                    "queued before closeImport",
                    plugin -> plugin.model.freeWaits(false)),
            mutant(
                    "I3",
                    "a handle that is read without a look at its length",
                    "IndexOutOfBoundsException",
                    faults -> faults.misreport("openImport", IndexOutOfBoundsException::new)));

    private MemoryKindMutants() {}

    private static void onPinnedUpload(Faults faults, Function<Call, Object> fault) {
        Set<Object> pinned = new HashSet<>();
        faults.replace("allocatePinned", call -> {
                    Object address = call.proceed();
                    pinned.add(address);
                    return address;
                })
                .replace(
                        "upload",
                        call -> pinned.contains(call.region(2).address()) ? fault.apply(call) : call.proceed());
    }
}
