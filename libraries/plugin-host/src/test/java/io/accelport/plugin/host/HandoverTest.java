package io.accelport.plugin.host;

import static io.accelport.plugin.host.Rig.buffer;
import static io.accelport.plugin.host.Rig.int32;
import static io.accelport.plugin.host.Rig.int64;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.accelport.spi.Handover;
import io.accelport.spi.kernel.AssertionMemory;
import io.accelport.spi.kernel.JavaKernel;
import io.accelport.spi.kernel.KernelArguments.Kind;
import io.accelport.spi.kernel.LaunchShape;
import io.accelport.spi.memory.VirtualMemory;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class HandoverTest {
    private static final int MEBIBYTE = 1 << 20;

    private final ReferenceQueue<ClassLoader> collected = new ReferenceQueue<>();

    @Test
    void twoGenerationsKeepOneStreamInOrder() throws Exception {
        Rig old = new Rig(new PluginLoader().provider());
        try (Rig next = old.successor(new PluginLoader().provider())) {
            List<Integer> order = new ArrayList<>();
            long note = old.load(thread -> order.add(thread.intArgument(0)));
            long stream = next.newStream();
            for (int i = 0; i < 1000; i++) {
                (i % 3 == 0 ? old : next).launch(stream, note, LaunchShape.grid(1), int32(i));
            }
            long event = old.record(stream);
            old.capability(Handover.class).detach();
            next.streams.synchronizeEvent(0, event);
            assertThat(order).isEqualTo(IntStream.range(0, 1000).boxed().toList());
            assertThat(next.backend.devices().count()).isEqualTo(2);
        }
    }

    @Test
    void everyKindOfQueuedWorkCompletesAfterItsLoaderHasStopped() throws Exception {
        PluginLoader loader = new PluginLoader();
        Rig old = new Rig(loader.provider());
        Rig other = old.successor(new HostProvider());
        long address = old.zeros(2 * MEBIBYTE);
        long assertions = old.capability(AssertionMemory.class).allocateAssertions(0);
        Rig.peek(assertions, 4).putInt(0);
        CompletableFuture<Void> gate = other.block(0);
        long stream = old.newStream();
        old.streams.waitFor(0, stream, other.record(0));
        old.memory.fill(0, stream, address, MEBIBYTE, (byte) 1);
        old.launch(stream, old.loadSelfTest(), LaunchShape.grid(8), buffer(address, MEBIBYTE), int64(MEBIBYTE));
        old.memory.copy(0, stream, address, address + MEBIBYTE, MEBIBYTE);
        JavaKernel asserting = at -> at.check(at.floatArgument(0) + at.doubleArgument(1) > 0, "positive");
        Rig.Argument[] arguments = {
            new Rig.Argument(Kind.FLOAT32, 0, 0), new Rig.Argument(Kind.FLOAT64, 0, 0), buffer(assertions, 0), int32(1)
        };
        old.launch(stream, old.load(asserting), LaunchShape.grid(2), arguments);
        old.record(stream);
        old.launch(stream, old.load(at -> at.buffer(0)), LaunchShape.grid(1));
        old.capability(Handover.class).detach();
        loader.sealed = true;
        gate.complete(null);

        try (other) {
            assertThatThrownBy(() -> other.streams.synchronizeStream(0, stream)).hasMessageContaining("is missing");
            assertThat(loader.refused).isEmpty();
            assertThat(Rig.peek(address + 2 * MEBIBYTE - 1, 1).get()).isEqualTo((byte) ~1);
            assertThat(Rig.peek(assertions, 4).getInt()).isEqualTo(2);
        }
    }

    @Test
    void aRetiredLoaderIsCollectedWhileItsHandlesLiveOn() throws Exception {
        Legacy legacy = useAndRetireAGeneration();
        try (Rig next = legacy.successor()) {
            for (int i = 0; i < 200 && legacy.loader().get() != null; i++) {
                System.gc();
                collected.remove(50);
            }
            assertThat(legacy.loader().get()).isNull();
            next.launch(legacy.stream(), legacy.kernel(), LaunchShape.grid(4), buffer(legacy.address(), 8), int64(8));
            next.streams.synchronizeDevice(0);
            assertThat(Rig.peek(legacy.address(), 8).getLong()).isZero();
            next.memory.free(0, legacy.address(), 8);
        }
    }

    private record Legacy(Reference<ClassLoader> loader, Rig successor, long stream, long kernel, long address) {}

    private Legacy useAndRetireAGeneration() throws Exception {
        PluginLoader loader = new PluginLoader();
        Rig old = new Rig(loader.provider());
        long address = old.zeros(8);
        long stream = old.newStream();
        long kernel = old.loadSelfTest();
        old.launch(stream, kernel, LaunchShape.grid(4), buffer(address, 8), int64(8));
        old.record(stream);
        old.backend.capability(VirtualMemory.class).ifPresent(pages -> pages.createPage(0, pages.granularity(0)));
        Rig next = old.successor(new PluginLoader().provider());
        old.capability(Handover.class).detach();
        return new Legacy(new WeakReference<>(loader, collected), next, stream, kernel, address);
    }

    @Test
    void closingOneOfTwoGenerationsLeavesTheOthersMemoryAlone() {
        try (Rig old = new Rig()) {
            long address = old.zeros(8);
            long free = old.memory.freeBytes(0);
            old.successor(new HostProvider()).close();
            old.memory.free(0, address, 8);
            assertThat(old.memory.freeBytes(0)).isEqualTo(free + 8);
        }
    }

    @Test
    void openingAndCopyingLoadNoNativeBinding() throws Exception {
        PluginLoader loader = PluginLoader.withOwnSupport();
        try (Rig rig = new Rig(loader.provider())) {
            rig.backend.capability(VirtualMemory.class);
            rig.memory.fill(0, 0, rig.zeros(MEBIBYTE), MEBIBYTE, (byte) 1);
        }
        assertThat(loader.requested).isNotEmpty().noneMatch(name -> name.startsWith("com.sun.jna"));
    }
}
