package io.accelport.conformance.mutants;

import static io.accelport.conformance.mutants.Mutant.mutant;
import static io.accelport.conformance.mutants.Mutant.refuseIf;

import io.accelport.spi.DeviceProperties;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;

/** Faults in listing and binding devices. */
final class GuardMutants {
    static final List<Mutant> ALL = List.of(
            mutant("G1", "a count of the devices that this thread has seen", "the number of devices", faults -> {
                AtomicReference<Thread> first = new AtomicReference<>();
                faults.replace("count", call -> {
                    first.compareAndSet(null, Thread.currentThread());
                    return first.get() == Thread.currentThread() ? 2 : 0;
                });
            }),
            new Mutant(
                    "G2",
                    "the free memory given as the size",
                    "the size of device 0",
                    plugin -> plugin.faults.replace(
                            "properties",
                            call -> DeviceProperties.of(
                                    "x", (1L << 30) - plugin.simulator().bytesHeld()))),
            mutant(
                    "G3",
                    "a bind that always picks device 0",
                    "Expected allocate to succeed",
                    faults -> faults.replace("bind", call -> call.with(0, 0).proceed())),
            mutant("G4", "a restore that always unbinds", "device 0 to be bound", faults -> {
                AtomicReference<Object> unbound = new AtomicReference<>();
                faults.replace("bind", call -> {
                    unbound.compareAndSet(null, call.proceed());
                    return unbound.get();
                });
            }),
            mutant(
                    "G5",
                    "a guard that restores the wrong device",
                    "device 1 to be bound",
                    faults -> faults.instead(
                            "restore", call -> call.sound().devices().bind(0))),
            mutant("G5", "a wrong restore on a driver that does not mind", "bind to return the token", faults -> {
                AtomicInteger current = new AtomicInteger(-1);
                faults.replace("bind", call -> (long) current.getAndSet(call.device()))
                        .ignore("restore")
                        .before(
                                "defaultStream allocate upload download synchronizeStream synchronizeDevice free",
                                call -> call.sound().devices().bind(call.device()));
            }),
            mutant("G6", "one current device for the whole process", "device 1 to be bound", faults -> {
                AtomicInteger current = new AtomicInteger();
                faults.replace("bind", call -> (long) current.getAndSet(call.device()))
                        .instead("restore", call -> current.set((int) call.number(0)))
                        .before(
                                "defaultStream allocate upload download synchronizeStream synchronizeDevice free",
                                call -> call.sound().devices().bind(current.get()));
            }),
            mutant("G7", "memory that only its own thread can free", "not this thread's", faults -> {
                Map<Object, Thread> owners = new ConcurrentHashMap<>();
                faults.replace("allocate", call -> {
                            Object address = call.proceed();
                            owners.put(address, Thread.currentThread());
                            return address;
                        })
                        .before(
                                "free",
                                call -> refuseIf(
                                        owners.get(call.number(1)) != Thread.currentThread(), "not this thread's"));
            }),
            mutant("G8", "a restore that reports the last error", "Expected restore to succeed", faults -> {
                AtomicBoolean failed = new AtomicBoolean();
                faults.before("allocate", call -> failed.set(call.number(1) > 1L << 32))
                        .before("restore", call -> refuseIf(failed.getAndSet(false), "out of memory"));
            }),
            mutant("G9", "a context for each thread", "the context to stay the same", faults -> {
                Map<Thread, Long> contexts = new ConcurrentHashMap<>();
                faults.replace(
                        "context",
                        call -> contexts.computeIfAbsent(Thread.currentThread(), thread -> (long) contexts.size()));
            }));

    private GuardMutants() {}
}
