package io.accelport.conformance.mutants;

import io.accelport.plugin.sim.Simulator;
import io.accelport.spi.AllocatorHooks;
import io.accelport.spi.Backend;
import io.accelport.spi.BackendContext;
import io.accelport.spi.BackendInfo;
import io.accelport.spi.BackendProvider;
import io.accelport.spi.ConfigParserHook;
import io.accelport.spi.DeviceProperties;
import io.accelport.spi.SettingKey;
import io.accelport.spi.kernel.JavaKernel;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * A sound plugin with every capability, until it is given {@link #faults}. It is the simulator with streams that run as
 * late as they may, so a missing wait shows every time.
 */
final class TestPlugin implements BackendProvider {
    final Faults faults = new Faults();
    final TestGraphs graphs = new TestGraphs();
    final Simulator.Builder model = Simulator.builder()
            .devices(2)
            .capacity(64L << 30)
            .lagging(true)
            .recordsToNewHandle(true)
            .configHook(() -> List.of(
                    SettingKey.flag("turbo", false),
                    SettingKey.wholeNumber("lanes", 4, 1, 16),
                    SettingKey.choice("page", "small", "small", "large"),
                    SettingKey.text("ratio", "")));

    /** Whether asking about a stream or an event lets each stream take a step, as time would on a real device. */
    volatile boolean movesWhenPolled = true;

    private final Map<StreamId, Boolean> streams = new ConcurrentHashMap<>();
    private volatile Path meetingPlace;
    private Simulator simulator;
    private BackendProvider provider;

    private record StreamId(int device, long handle) {}

    @Override
    public BackendInfo info() {
        return provider().info();
    }

    /** The option {@code folder} says where the ranks of a communicator meet. */
    @Override
    public Backend open(BackendContext context) {
        meetingPlace = context.option("folder").map(Path::of).orElse(null);
        return provider().open(context);
    }

    @Override
    public ConfigParserHook configHook() {
        return provider().configHook();
    }

    synchronized Simulator simulator() {
        if (simulator == null) {
            simulator = model.build();
        }
        return simulator;
    }

    private synchronized BackendProvider provider() {
        if (provider == null) {
            provider = faults.applyTo(additions().applyTo(simulator().provider()));
        }
        return provider;
    }

    private Faults additions() {
        Set<Long> assertionMemory = ConcurrentHashMap.newKeySet();
        Map<String, JavaKernel> javaKernels = new ConcurrentHashMap<>();
        return new Faults()
                .replace("createStream defaultStream", call -> {
                    long stream = (Long) call.proceed();
                    streams.put(new StreamId(call.device(), stream), true);
                    return stream;
                })
                .replace(TestGraphs.WORK, graphs::take)
                .before(
                        "launchGraph",
                        call -> graphs.servedBy(
                                AllocatorHooks.class, call.sound().memory()))
                .before("destroyStream", call -> streams.remove(new StreamId(call.device(), call.number(1))))
                .before("isIdle isFinished", call -> {
                    if (movesWhenPolled) {
                        // Inside the map, so that no other thread destroys a stream during its step.
                        streams.keySet()
                                .forEach(key -> streams.computeIfPresent(key, (stream, open) -> {
                                    simulator().step(stream.device, stream.handle);
                                    return open;
                                }));
                    }
                })
                .replace(
                        "properties",
                        call -> ((DeviceProperties) call.proceed())
                                .withMaxBlockThreads(TestKernels.BLOCK_THREADS)
                                .withMaxSharedBytes(TestKernels.SHARED_BYTES))
                .replace("capability", call -> {
                    Class<?> type = (Class<?>) call.arguments()[0];
                    HostSide host = new HostSide(call.sound());
                    for (Object extra : List.of(
                            new TestKernels(host, assertionMemory, javaKernels, simulator()::injectIllegalAccess),
                            new TestCollectives(host, meetingPlace),
                            new TestProducts(host),
                            graphs)) {
                        if (type.isInstance(extra)) {
                            return Optional.of(extra);
                        }
                    }
                    return call.proceed();
                });
    }
}
