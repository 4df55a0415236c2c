package io.accelport.conformance.mutants;

import static io.accelport.conformance.mutants.Mutant.mutant;

import io.accelport.plugin.sim.Simulator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;

/** Faults in the methods that a plugin may override. */
final class OptionalCallMutants {
    static final List<Mutant> ALL = List.of(
            mutant(
                    "O1",
                    "a signal that is accepted and never run",
                    "hung",
                    faults -> faults.replace("signalWhenFinished", call -> true)),
            mutant("O2", "a signal that goes with its event", "hung", faults -> {
                Map<Long, Runnable> waiting = new ConcurrentHashMap<>();
                faults.replace(
                                "signalWhenFinished",
                                call -> waiting.putIfAbsent(call.number(1), (Runnable) call.arguments()[2]) == null)
                        .before("destroyEvent", call -> waiting.remove(call.number(1)))
                        .instead("synchronizeStream", call -> {
                            call.proceed();
                            waiting.values().forEach(Runnable::run);
                        });
            }),
            mutant(
                    "O3",
                    "a signal that is run after a blocking wait",
                    "signalWhenFinished to return",
                    faults -> faults.replace("signalWhenFinished", call -> {
                        call.sound().streams().synchronizeEvent(call.device(), call.number(1));
                        ((Runnable) call.arguments()[2]).run();
                        return true;
                    })),
            mutant(
                    "O4",
                    "every handle taken for the default stream",
                    "to stand for itself",
                    faults -> faults.replace("resolveStream", call -> Simulator.DEFAULT_STREAM)),
            mutant(
                    "O5",
                    "a run of pages mapped in reverse",
                    "to be in its place",
                    faults -> faults.replace("mapAll", call -> {
                        long[] pages = (long[]) call.arguments()[3];
                        long[] reversed = IntStream.range(0, pages.length)
                                .mapToLong(i -> pages[pages.length - 1 - i])
                                .toArray();
                        return call.with(3, reversed).proceed();
                    })),
            mutant(
                    "O6",
                    "a run of pages unmapped but for the last",
                    "afterEach to run 3 times",
                    faults -> faults.replace("unmapAll", OptionalCallMutants::withOnePageFewer)),
            new Mutant(
                    "O6",
                    "a run of pages unmapped under queued work",
                    "queued before unmapAll",
                    plugin -> plugin.model.freeWaits(false)),
            mutant(
                    "O7",
                    "a grant that leaves out the last mapping",
                    "Expected copyPeer to succeed",
                    faults -> faults.replace("grantAccessToAll", OptionalCallMutants::withOnePageFewer)));

    private OptionalCallMutants() {}

    private static Object withOnePageFewer(Call call) {
        return call.with(3, (Integer) call.arguments()[3] - 1).proceed();
    }
}
