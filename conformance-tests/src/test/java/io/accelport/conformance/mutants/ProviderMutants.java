package io.accelport.conformance.mutants;

import static io.accelport.conformance.mutants.Mutant.mutant;
import static io.accelport.conformance.mutants.Mutant.refuseIf;

import io.accelport.spi.BackendInfo;
import io.accelport.spi.BackendProvider;
import io.accelport.spi.SettingKey;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.IntPredicate;

/** Faults in the life cycle, the config parser hook and the handover. */
final class ProviderMutants {
    static final List<Mutant> ALL = List.of(
            mutant("L1", "a version that changes", "the description to stay the same", faults -> {
                AtomicInteger version = new AtomicInteger();
                faults.replace(
                        "info",
                        call -> BackendInfo.builder(BackendProvider.SPI_VERSION, "sim")
                                .version("1." + version.incrementAndGet())
                                .build());
            }),
            mutant(
                    "L1",
                    "an SPI version from the future",
                    "it is 99",
                    faults -> faults.replace(
                            "info", call -> BackendInfo.builder(99, "sim").build())),
            mutant(
                    "L2",
                    "a driver without a name",
                    "a name for the driver",
                    faults -> faults.replace("driver", call -> "")),
            mutant(
                    "L2",
                    "a backend that opens with no device",
                    "the count is 0",
                    faults -> faults.replace("count", call -> 0)),
            mutant(
                    "L3",
                    "a lookup that answers for any type",
                    "an unknown type",
                    faults -> faults.replace("capability", call -> Optional.of("anything"))),
            mutant("L4", "a second close that drops another's reference", "finalised", faults -> {
                AtomicInteger references = new AtomicInteger();
                faults.before("open", call -> references.incrementAndGet())
                        .before("close", call -> references.decrementAndGet())
                        .before("download", call -> refuseIf(references.get() <= 0, "finalised"));
            }),
            mutant("L5", "a close that ends the driver for everyone", "finalised", faults -> {
                AtomicBoolean running = new AtomicBoolean();
                faults.before("open", call -> running.set(true))
                        .before("close", call -> running.set(false))
                        .before("download", call -> refuseIf(!running.get(), "finalised"));
            }),
            mutant("L6", "a driver that starts only once", "Expected open to succeed", faults -> {
                AtomicBoolean closed = new AtomicBoolean();
                faults.before("close", call -> closed.set(true))
                        .before("open", call -> refuseIf(closed.get(), "finalised"));
            }),
            mutant("L7", "a driver that takes a signal", "SIGBUS goes to SIG_DFL", faults -> {
                AtomicReference<Object> jvms = new AtomicReference<>();
                faults.before("createStream", call -> jvms.compareAndSet(null, handleBusErrors(null)))
                        .before("close", call -> handleBusErrors(jvms.get()));
            }),
            mutant("F1", "keys that need the driver", "the list of keys", faults -> {
                AtomicBoolean open = new AtomicBoolean();
                faults.before("open", call -> open.set(true))
                        .replace("keys", call -> open.get() ? call.proceed() : List.of());
            }),
            mutant(
                    "F2",
                    "a common key",
                    "expandable_segments is a common one",
                    faults -> faults.replace("keys", call -> List.of(SettingKey.flag("expandable_segments", false)))),
            mutant(
                    "F2",
                    "a repeated key",
                    "turbo is repeated",
                    faults -> faults.replace(
                            "keys", call -> List.of(SettingKey.flag("turbo", false), SettingKey.flag("turbo", true)))),
            mutant(
                    "F3",
                    "a number that is parsed without care",
                    "NumberFormatException",
                    faults -> faults.replace(
                            "parse",
                            call -> call.arguments()[0].equals("ratio")
                                    ? Double.valueOf((String) call.arguments()[1])
                                            .toString()
                                    : call.proceed())),
            mutant(
                    "F3",
                    "a value that grows each time",
                    "accepted unchanged",
                    faults -> faults.replace("parse", call -> call.proceed() + "0")),
            mutant("F4", "a hook that remembers the last value", "what parse answers", faults -> {
                Map<Object, Object> last = new HashMap<>();
                faults.replace(
                        "parse",
                        call -> Optional.ofNullable(last.put(call.arguments()[0], call.proceed()))
                                .orElseGet(call::proceed));
            }),
            mutant(
                    "F5",
                    "a common variable",
                    "PYTORCH_ALLOC_CONF is a common one",
                    faults -> faults.replace("environmentVariables", call -> List.of("PYTORCH_ALLOC_CONF"))),
            mutant(
                    "H1",
                    "a domain for each backend",
                    "the domain to stay the same",
                    faults -> faults.replace("domain", call -> call.proceed() + " " + call.generation())),
            mutant(
                    "H2",
                    "a plugin's object deep in the state",
                    "it reaches " + Faults.class.getName(),
                    faults -> faults.replace(
                            "state", call -> Map.of("devices", List.of(new Object[] {"x"}, Optional.of(faults))))),
            mutant(
                    "H3",
                    "a successor that forgets the streams",
                    "unknown stream",
                    faults -> knowStreamsOnlyIf(faults, age -> age == 0)),
            mutant("H4", "a detach that drops queued work", "from before the detach", faults -> {
                var backlog = Backlog.keep(faults, "copy", Backlog.WAITS, false);
                faults.before("detach", call -> backlog.clear());
            }),
            mutant(
                    "H8",
                    "a successor that accepts a signal which only its predecessor could run",
                    "hung",
                    faults -> faults.replace("signalWhenFinished", call -> call.generation() > 0)),
            mutant(
                    "H5",
                    "a state that is copied and not shared",
                    "unknown stream",
                    faults -> knowStreamsOnlyIf(faults, age -> age >= 0)),
            mutant("H6", "a detach that ends the driver unless there is a newer backend", "finalised", faults -> {
                AtomicInteger newest = new AtomicInteger(-1);
                AtomicBoolean ended = new AtomicBoolean();
                faults.before("open", call -> newest.incrementAndGet())
                        .before("detach", call -> ended.set(call.generation() == newest.get()))
                        .before("download", call -> refuseIf(ended.get(), "finalised"));
            }),
            mutant(
                    "H7",
                    "a successor that forgets the kernels",
                    "unknown kernel",
                    faults -> faults.before("launch", call -> refuseIf(call.generation() > 0, "unknown kernel"))));

    private ProviderMutants() {}

    /** Installs a handler, or with null the default action, and returns the previous one. javac warns of these names. */
    private static Object handleBusErrors(Object handler) {
        try {
            Class<?> signal = Class.forName("sun.misc.Signal");
            Class<?> handlers = Class.forName("sun.misc.SignalHandler");
            return signal.getMethod("handle", signal, handlers)
                    .invoke(
                            null,
                            signal.getConstructor(String.class).newInstance("BUS"),
                            handler != null
                                    ? handler
                                    : handlers.getField("SIG_DFL").get(null));
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
    }

    /** The test is given how many generations before the caller's the stream was made. */
    private static void knowStreamsOnlyIf(Faults faults, IntPredicate age) {
        Map<Long, Integer> makers = new HashMap<>();
        faults.replace("createStream", call -> {
                    long stream = (Long) call.proceed();
                    makers.put(stream, call.generation());
                    return stream;
                })
                .before(
                        "copy",
                        call -> refuseIf(!age.test(call.generation() - makers.get(call.number(1))), "unknown stream"));
    }
}
