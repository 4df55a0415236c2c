package io.accelport.conformance.mutants;

import static io.accelport.conformance.mutants.Mutant.mutant;
import static io.accelport.conformance.mutants.Mutant.refuseIf;

import io.accelport.plugin.sim.Simulator;
import io.accelport.spi.StreamPriority;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;

/** Faults in streams and events. */
final class StreamMutants {
    static final List<Mutant> ALL = List.of(
            mutant("S1", "a default stream for each thread", "the default stream to stay the same", faults -> {
                Map<Thread, Long> streams = new ConcurrentHashMap<>();
                faults.replace(
                        "defaultStream",
                        call -> streams.computeIfAbsent(
                                Thread.currentThread(),
                                thread -> call.sound().streams().createStream(0, StreamPriority.NORMAL)));
            }),
            mutant("S2", "one stream for each priority", "was returned twice", faults -> {
                Map<Object, Object> streams = new ConcurrentHashMap<>();
                faults.replace(
                        "createStream",
                        call -> streams.computeIfAbsent(call.arguments()[1], priority -> call.proceed()));
            }),
            mutant(
                    "S3",
                    "a stream that runs its newest work first",
                    "each copy of a chain",
                    faults -> Backlog.keep(faults, "copy", Backlog.WAITS, true)),
            mutant(
                    "S4",
                    "a wait that passes over the default stream",
                    "synchronizeStream has returned",
                    faults -> skipIf(faults, "synchronizeStream", call -> call.number(1) == Simulator.DEFAULT_STREAM)),
            mutant(
                    "S5",
                    "a wait for the default stream alone",
                    "synchronizeDevice has returned",
                    faults -> faults.instead(
                            "synchronizeDevice",
                            call -> call.sound().streams().synchronizeStream(0, Simulator.DEFAULT_STREAM))),
            mutant(
                    "S6",
                    "a stream that is always busy",
                    "a new stream to be idle",
                    faults -> faults.replace("isIdle", call -> false)),
            mutant(
                    "S7",
                    "a stream that is idle too early",
                    "once its stream is idle",
                    faults -> faults.replace("isIdle", call -> true)),
            new Mutant(
                    "S7",
                    "work that starts only when it is waited for",
                    "it hung",
                    plugin -> plugin.movesWhenPolled = false),
            mutant(
                    "S8",
                    "an isIdle that waits",
                    "isIdle to return while",
                    faults -> faults.before(
                            "isIdle", call -> call.sound().streams().synchronizeStream(0, call.number(1)))),
            mutant(
                    "S9",
                    "a wait that an interrupt ends",
                    "on an interrupted thread",
                    faults -> skipIf(
                            faults,
                            "synchronizeEvent",
                            call -> Thread.currentThread().isInterrupted())),
            mutant(
                    "S9",
                    "a wait that swallows the interrupt",
                    "it was cleared",
                    faults -> faults.before("synchronizeDevice", call -> Thread.interrupted())),
            mutant(
                    "S10",
                    "a queue that loses other threads' work",
                    "all the work of 4 threads",
                    faults -> keepOnlyFirstThread(faults, "copy")),
            mutant("S11", "a destroy that leaks the stream", "out of streams", faults -> {
                Set<Object> streams = new HashSet<>();
                faults.ignore("destroyStream").replace("createStream", call -> {
                    refuseIf(streams.size() == 512, "out of streams");
                    Object stream = call.proceed();
                    streams.add(stream);
                    return stream;
                });
            }),
            mutant(
                    "E1",
                    "an event that is complete too early",
                    "the event after it has finished",
                    faults -> faults.replace("isFinished", call -> true)),
            mutant(
                    "E2",
                    "a wait for an event that returns at once",
                    "synchronizeEvent has returned",
                    faults -> faults.ignore("synchronizeEvent")),
            mutant("E3", "a new event that is not finished", "a new event to be finished", faults -> {
                Set<Object> recorded = new HashSet<>();
                noteRecords(faults, recorded)
                        .replace("isFinished", call -> recorded.contains(call.number(1)) && (Boolean) call.proceed());
            }),
            mutant("E4", "a wait that does nothing", "work after waitFor", faults -> faults.ignore("waitFor")),
            mutant("E5", "an event that keeps its first mark", "second record", faults -> {
                Set<Object> recorded = new HashSet<>();
                faults.replace("record", call -> {
                    Object event = recorded.contains(call.number(1)) ? call.number(1) : call.proceed();
                    recorded.add(event);
                    return event;
                });
            }),
            new Mutant("E6", "a wait that looks at the event only when its turn comes", "recorded again", plugin -> {
                plugin.model.recordsToNewHandle(false);
                Backlog.keep(plugin.faults, "waitFor", "copy", false);
            }),
            mutant("E7", "a destroy that cancels waits", "the event was destroyed", faults -> {
                var waits = Backlog.keep(faults, "waitFor", "copy", false);
                faults.before("destroyEvent", call -> waits.clear());
            }),
            mutant("E8", "an event that follows only its stream's last copy", "carry over", faults -> {
                Set<Object> used = new HashSet<>();
                faults.before("copy", call -> used.add(call.number(1)))
                        .replace("record", call -> used.contains(call.number(2)) ? call.proceed() : call.number(1));
            }),
            mutant(
                    "E9",
                    "an isFinished that waits",
                    "isFinished to return while",
                    faults -> faults.before(
                            "isFinished", call -> call.sound().streams().synchronizeEvent(0, call.number(1)))),
            mutant(
                    "E9",
                    "a waitFor that waits on the host",
                    "waitFor to return while",
                    faults -> faults.instead(
                            "waitFor", call -> call.sound().streams().synchronizeEvent(0, call.number(2)))),
            mutant(
                    "E10",
                    "a time in milliseconds",
                    "elapsedNanos returned",
                    faults -> faults.replace("elapsedNanos", call -> (Long) call.proceed() / 1_000_000)),
            mutant(
                    "E10",
                    "microseconds taken for milliseconds",
                    "elapsedNanos returned",
                    faults -> faults.replace("elapsedNanos", call -> (Long) call.proceed() * 1000)),
            mutant(
                    "E11",
                    "a wait that ignores another device's event",
                    "a stream of device 1",
                    faults -> skipIf(faults, "waitFor", call -> call.device() == 1)));

    private StreamMutants() {}

    /** Plays a data race that the same thread always wins. */
    static void keepOnlyFirstThread(Faults faults, String method) {
        Map<String, Thread> first = new ConcurrentHashMap<>();
        skipIf(
                faults,
                method,
                call -> first.computeIfAbsent(method, key -> Thread.currentThread()) != Thread.currentThread());
    }

    private static void skipIf(Faults faults, String method, Predicate<Call> condition) {
        faults.replace(method, call -> condition.test(call) ? null : call.proceed());
    }

    private static Faults noteRecords(Faults faults, Set<Object> recorded) {
        return faults.replace("record", call -> {
            Object event = call.proceed();
            recorded.add(event);
            return event;
        });
    }
}
