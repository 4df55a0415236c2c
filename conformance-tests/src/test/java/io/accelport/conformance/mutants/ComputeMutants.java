package io.accelport.conformance.mutants;

import static io.accelport.conformance.mutants.Mutant.mutant;

import io.accelport.spi.DriverException;
import io.accelport.spi.collective.Reduction;
import io.accelport.spi.kernel.AssertionMemory;
import io.accelport.spi.kernel.LaunchShape;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.ToIntFunction;

/** Faults in kernels, assertion memory, library handles and collectives. */
final class ComputeMutants {
    static final List<Mutant> ALL = List.of(
            mutant(
                    "K1",
                    "blocks that each do all the work",
                    "2x1x1 blocks",
                    faults -> repeatLaunch(faults, LaunchShape::gridX)),
            mutant(
                    "K2",
                    "threads that each do all the work",
                    "blocks of 8x1x1",
                    faults -> repeatLaunch(faults, LaunchShape::blockX)),
            mutant(
                    "K3",
                    "a launch that ignores its stream",
                    "between the copies",
                    faults -> faults.replace("launch", Call::jumpTheQueue)),
            mutant(
                    "K4",
                    "arguments that are read when the kernel runs",
                    "keep the address",
                    faults -> Backlog.keep(faults, "launch", Backlog.WAITS, false)),
            mutant(
                    "K5",
                    "launches that lose each other's arguments",
                    "every launch",
                    faults -> StreamMutants.keepOnlyFirstThread(faults, "launch")),
            mutant(
                    "K6",
                    "a missing name reported as another error",
                    "it threw DriverException",
                    faults -> faults.misreport("findKernel", DriverException::new)),
            mutant(
                    "K7",
                    "a loader that takes anything",
                    "it succeeded",
                    faults -> faults.replace("loadModule", call -> 1L)),
            mutant("D1", "room for one record", "overlap", faults -> {
                AtomicLong next = new AtomicLong(1 << 20);
                faults.replace("allocateAssertions", call -> next.getAndAdd(AssertionMemory.RECORD_BYTES));
            }),
            mutant(
                    "D2",
                    "a device address that leads to other memory",
                    "what a kernel made",
                    faults -> faults.replace(
                            "assertionsOnDevice", call -> call.sound().memory().allocate(0, AssertionMemory.BYTES))),
            mutant(
                    "B1",
                    "a name in capitals",
                    "it is 'BLAS'",
                    faults -> faults.replace("libraries", call -> Set.of("BLAS"))),
            mutant(
                    "B2",
                    "one handle for all streams",
                    "two blas handles",
                    faults -> faults.replace("createHandle", call -> 7L)),
            mutant(
                    "R1",
                    "a library that supports nothing",
                    "support for SUM",
                    faults -> faults.replace("supports", call -> false)),
            mutant(
                    "R2",
                    "an id that is padded to fit",
                    "it succeeded",
                    faults -> faults.replace(
                            "join",
                            call -> call.with(1, Arrays.copyOf((byte[]) call.arguments()[1], TestCollectives.ID_BYTES))
                                    .proceed())),
            mutant(
                    "R3",
                    "a collective that ignores its stream",
                    "between the copies",
                    faults -> faults.replace("allGather", Call::jumpTheQueue)),
            new Mutant(
                    "R4",
                    "an abort that takes the device with it",
                    "DeviceLostException",
                    plugin -> plugin.faults.before(
                            "abort", call -> plugin.simulator().injectIllegalAccess(0))),
            mutant(
                    "R5",
                    "the greatest mistaken for the least",
                    "the MAX of INT32",
                    faults -> faults.replace(
                            "allReduce",
                            call -> (call.arguments()[7] == Reduction.MAX ? call.with(7, Reduction.MIN) : call)
                                    .proceed())),
            mutant(
                    "R6",
                    "a broadcast that is always from rank 0",
                    "the elements of rank 1",
                    faults ->
                            faults.replace("broadcast", call -> call.with(6, 0).proceed())),
            mutant(
                    "R7",
                    "a non-blocking communicator that ignores its stream",
                    "before the next copy",
                    faults -> faults.before("beginJoin", joining -> faults.replace("allGather", Call::jumpTheQueue))),
            mutant(
                    "R8",
                    "an exchange that swaps two sends",
                    "the first send",
                    faults -> faults.replace("exchange", call -> {
                        List<?> all = (List<?>) call.arguments()[4];
                        return call.with(4, List.of(all.get(1), all.get(0), all.get(2), all.get(3)))
                                .proceed();
                    })));

    private ComputeMutants() {}

    private static void repeatLaunch(Faults faults, ToIntFunction<LaunchShape> times) {
        faults.instead("launch", call -> {
            for (int i = 0; i < times.applyAsInt((LaunchShape) call.arguments()[3]); i++) {
                call.proceed();
            }
        });
    }
}
