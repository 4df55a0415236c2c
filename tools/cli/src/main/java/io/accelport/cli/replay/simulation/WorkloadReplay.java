package io.accelport.cli.replay.simulation;

import io.accelport.allocator.internal.cache.Block;
import io.accelport.allocator.internal.cache.CacheSettings;
import io.accelport.allocator.internal.cache.StreamCache;
import io.accelport.cli.replay.recording.VendorRules;
import io.accelport.cli.replay.workload.Event;
import io.accelport.cli.replay.workload.Workload;
import io.accelport.cli.terminal.Text;
import io.accelport.spi.OutOfDeviceMemoryException;
import java.util.Arrays;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Runs a trace, or a snapshot's what-if, on a device that starts empty. */
public record WorkloadReplay(Workload workload, CacheSettings settings, long capacity, int passes, VendorRules rules)
        implements Replay {
    public WorkloadReplay(Workload workload, CacheSettings settings, long capacity, int passes) {
        this(workload, settings, capacity, passes, VendorRules.CUDA);
    }

    @Override
    public Outcome run(Observer observer, Consumer<String> progress) {
        Run run = new Run(new Simulation(capacity, settings, rules), workload, observer);
        observer.started(run.simulation.allocator);
        for (int pass = 1; pass <= passes && !run.simulation.hasRunOut(); pass++) {
            run.freeEverything();
            String prefix = "pass " + pass + " of " + passes + ": ";
            run.pass(status -> progress.accept(prefix + status));
        }
        observer.finished(run.simulation.allocator);
        return run.simulation.outcome(workload.events(), null);
    }

    private static final class Run {
        private final Simulation simulation;
        private final Workload workload;
        private final Observer observer;
        private final StreamCache[] streams;
        private final @Nullable Block[] slots;
        private long events;

        Run(Simulation simulation, Workload workload, Observer observer) {
            this.simulation = simulation;
            this.workload = workload;
            this.observer = observer;
            streams = workload.streams().stream().map(simulation::addStream).toArray(StreamCache[]::new);
            slots = new Block[workload.slots()];
        }

        /** The streams finish last, so that the frees which wait for them are over too. */
        void freeEverything() {
            for (Block block : slots) {
                if (block != null) {
                    simulation.free(block);
                }
            }
            Arrays.fill(slots, null);
            simulation.device.finishAll();
        }

        void pass(Consumer<String> progress) {
            events = 0;
            long nanos = 0;
            for (int i = 0; i < workload.chunkCount() && !simulation.hasRunOut(); i++) {
                long[] chunk = workload.chunk(i);
                long start = System.nanoTime();
                try {
                    apply(chunk);
                } catch (OutOfDeviceMemoryException e) {
                    simulation.ranOut(events++, e);
                    observer.afterEvent(simulation.allocator);
                }
                nanos += System.nanoTime() - start;
                progress.accept(Text.count(events) + " of " + Text.count(workload.events()) + " events");
            }
            simulation.endPass(events, nanos);
        }

        private Block live(int slot) {
            return Objects.requireNonNull(slots[slot]);
        }

        private void apply(long[] chunk) {
            int next = 0;
            while (next < chunk.length) {
                long event = chunk[next++];
                int slot = Event.slot(event);
                switch (Event.kind(event)) {
                    case Event.ALLOCATE ->
                        slots[slot] = simulation.allocate(streams[Event.stream(event)], chunk[next++]);
                    case Event.FREE -> {
                        simulation.free(live(slot));
                        slots[slot] = null;
                    }
                    case Event.RECORD_STREAM ->
                        simulation.allocator.recordStream(
                                live(slot), live(slot).ticket(), streams[Event.stream(event)]);
                    case Event.FINISH_STREAM -> simulation.device.finish(Event.stream(event));
                    default -> simulation.allocator.emptyCache();
                }
                events++;
                observer.afterEvent(simulation.allocator);
            }
        }
    }
}
