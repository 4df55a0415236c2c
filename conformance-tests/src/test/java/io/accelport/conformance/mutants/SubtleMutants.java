package io.accelport.conformance.mutants;

import static io.accelport.conformance.mutants.Mutant.mutant;

import io.accelport.spi.HostRegion;
import io.accelport.spi.memory.PinnedMemory;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongUnaryOperator;

/** Faults that show only for some sizes, offsets, threads or sequences of calls. */
final class SubtleMutants {
    private static final String WRONG_BYTES = "the bytes that the calls leave";

    static final List<Mutant> ALL = List.of(
            mutant("S12", "a stream whose waits are not work", "once synchronizeStream has returned", faults -> {
                Set<Long> used = ConcurrentHashMap.newKeySet();
                faults.before("upload download copy", call -> used.add(call.number(1)))
                        .replace("synchronizeStream", call -> used.contains(call.number(1)) ? call.proceed() : null);
            }),
            mutant("S13", "a stream's end that each thread keeps for itself", "another thread queued", faults -> {
                Map<Long, Thread> last = new ConcurrentHashMap<>();
                faults.before("upload download copy", call -> last.put(call.number(1), Thread.currentThread()))
                        .replace(
                                "synchronizeStream",
                                call -> Thread.currentThread().equals(last.get(call.number(1)))
                                        ? call.proceed()
                                        : null);
            }),
            mutant("E12", "a wait that replaces the one before it", "wait 1 of 3", faults -> {
                var waits = Backlog.keep(faults, "waitFor", "copy", false);
                faults.instead("waitFor", call -> {
                    waits.clear();
                    waits.add(call);
                });
            }),
            mutant("E13", "an event that dies with its stream", "after its stream was destroyed", faults -> {
                Set<Long> gone = ConcurrentHashMap.newKeySet();
                faults.before("destroyStream", call -> gone.add(call.number(1)))
                        .replace("isFinished", call -> gone.isEmpty() && (Boolean) call.proceed());
            }),
            mutant("E14", "a time that is taken when the record is queued", "was still running", faults -> {
                Map<Object, Long> times = new ConcurrentHashMap<>();
                faults.replace("record", call -> {
                            Object event = call.proceed();
                            times.put(event, System.nanoTime());
                            return event;
                        })
                        .before("isFinished", call -> LockSupport.parkNanos(1_000_000))
                        .replace("elapsedNanos", call -> times.get(call.number(2)) - times.get(call.number(1)));
            }),
            mutant(
                    "E15",
                    "a wait that blocks for an event that was recorded twice in a row",
                    "after the event moved",
                    faults -> {
                        Set<Object> again = ConcurrentHashMap.newKeySet();
                        AtomicLong latest = new AtomicLong();
                        faults.replace("record", call -> {
                                    Object event = call.proceed();
                                    if (latest.getAndSet((Long) event) == call.number(1)) {
                                        again.add(event);
                                    }
                                    return event;
                                })
                                .before("waitFor", call -> {
                                    if (again.contains(call.number(2))) {
                                        call.sound().streams().synchronizeEvent(0, call.number(2));
                                    }
                                });
                    }),
            mutant("G10", "a stack of eight bindings", "Expected ", faults -> {
                AtomicInteger depth = new AtomicInteger();
                faults.before("bind", call -> depth.incrementAndGet())
                        .replace("restore", call -> depth.getAndDecrement() > 8 ? null : call.proceed());
            }),
            mutant("P5", "an upload from the start of its pinned block", "read from its offset", faults -> {
                NavigableSet<Long> blocks = noteResults(faults, "allocatePinned");
                faults.replace("upload", call -> {
                    HostRegion source = call.region(2);
                    Long start = blocks.floor(source.address());
                    boolean inside = start != null && source.address() - start < 8192;
                    return call.with(2, inside ? HostRegion.at(start, source.size()) : source)
                            .proceed();
                });
            }),
            mutant(
                    "P6",
                    "a need for pinned memory that the plugin does not offer",
                    "needsPinnedMemory is true",
                    faults -> faults.replace("needsPinnedMemory", call -> true)
                            .replace(
                                    "capability",
                                    call -> call.arguments()[0] == PinnedMemory.class
                                            ? Optional.empty()
                                            : call.proceed())),
            mutant(
                    "P7",
                    "pinned memory that the second device treats as pageable",
                    "on device 1",
                    faults -> faults.before("download", call -> {
                        if (call.device() == 1) {
                            call.sound().streams().synchronizeStream(1, call.number(1));
                        }
                    })),
            mutant(
                    "W1",
                    "a fill of whole words from 8 KiB on",
                    WRONG_BYTES,
                    faults -> resize(faults, "fill", 3, bytes -> bytes > 8192 ? bytes & -4 : bytes)),
            mutant(
                    "W2",
                    "a copy that drops an odd tail above 1 MiB",
                    WRONG_BYTES,
                    faults -> resize(faults, "copy", 4, bytes -> bytes > 1 << 20 ? bytes & -2 : bytes)),
            mutant("W3", "a fill that cuts an offset to 28 bits", WRONG_BYTES, faults -> cutOffset(faults, 28)),
            mutant("W4", "a fill that cuts an offset to 32 bits", WRONG_BYTES, faults -> cutOffset(faults, 32)),
            mutant("W5", "an event that holds back only its first waiter", WRONG_BYTES, faults -> {
                Set<Long> consumed = ConcurrentHashMap.newKeySet();
                faults.replace("waitFor", call -> consumed.add(call.number(2)) ? call.proceed() : null);
            }),
            mutant("W6", "a ring of 1024 commands that overflows", WRONG_BYTES, faults -> {
                AtomicInteger queued = new AtomicInteger();
                faults.replace(
                                "upload download copy fill copyPeer",
                                call -> queued.incrementAndGet() % 1024 == 0 ? null : call.proceed())
                        .before("synchronizeDevice", call -> queued.set(0));
            }),
            mutant("W7", "one staging address for all threads", "Expected ", faults -> {
                AtomicLong target = new AtomicLong();
                faults.replace("upload", call -> {
                    target.set(call.number(3));
                    LockSupport.parkNanos(100_000);
                    return call.with(3, target.get()).proceed();
                });
            }),
            mutant("W8", "a wait that gives up on a long queue", WRONG_BYTES, faults -> {
                AtomicInteger queued = new AtomicInteger();
                faults.before("copy", call -> queued.incrementAndGet())
                        .replace("synchronizeStream", call -> queued.getAndSet(0) >= 8 ? null : call.proceed());
            }),
            mutant("W9", "a fill's value that the device's busy streams share", WRONG_BYTES, faults -> {
                Map<Integer, Call> firstFills = new ConcurrentHashMap<>();
                faults.before("synchronizeStream", call -> firstFills.clear()).replace("fill", call -> {
                    Call first = firstFills.computeIfAbsent(call.device(), device -> call);
                    return (first.number(1) == call.number(1) ? call : call.with(4, first.arguments()[4])).proceed();
                });
            }));

    private SubtleMutants() {}

    private static void resize(Faults faults, String method, int index, LongUnaryOperator change) {
        faults.replace(
                method,
                call -> call.with(index, change.applyAsLong(call.number(index))).proceed());
    }

    /** The simulator never uses an address twice, so nothing need be forgotten. */
    private static NavigableSet<Long> noteResults(Faults faults, String methods) {
        NavigableSet<Long> results = new ConcurrentSkipListSet<>();
        faults.replace(methods, call -> {
            Long result = (Long) call.proceed();
            results.add(result);
            return result;
        });
        return results;
    }

    private static void cutOffset(Faults faults, int bits) {
        NavigableSet<Long> starts = noteResults(faults, "allocate reserve");
        faults.replace("fill", call -> {
            long start = starts.floor(call.number(2));
            return call.with(2, start + (call.number(2) - start) % (1L << bits)).proceed();
        });
    }
}
