package io.accelport.conformance.internal.programs;

import io.accelport.conformance.internal.programs.Failure.Kind;
import io.accelport.conformance.internal.programs.Failure.Stop;
import io.accelport.conformance.internal.programs.Model.Planned;
import io.accelport.conformance.internal.programs.Step.Delay;
import io.accelport.conformance.internal.programs.Step.Operation;
import io.accelport.conformance.internal.programs.Step.Transfer;
import io.accelport.conformance.internal.rig.Bench;
import io.accelport.conformance.internal.rig.Expect;
import io.accelport.conformance.internal.rig.Session;
import io.accelport.spi.AllocatorHooks;
import io.accelport.spi.HostMemory;
import io.accelport.spi.HostRegion;
import io.accelport.spi.StreamProvider;
import io.accelport.spi.kernel.Kernels;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;

/** An open backend, and what the programs that run on it share. Any thread may call. */
final class Stage {
    private static final long MOST_RETIRED_BYTES = 128 << 20;

    /** The host memory of failed runs, oldest first. Their plugin may still have a copy on its way. */
    private static final Deque<HostRegion> RETIRED = new ArrayDeque<>();

    private static long retiredBytes;

    final Session session;
    final AllocatorHooks memory;
    final StreamProvider streams;

    private final Map<Integer, Long> kernelsByDevice = new HashMap<>();
    private final Map<String, TreeMap<Long, Long>> liveRanges = new HashMap<>();

    Stage(Session session) {
        this.session = session;
        memory = session.memory();
        streams = session.streams();
    }

    /** Makes beforehand what would make a driver wait for its device in the middle of a program. */
    synchronized void prepare(List<Planned> plan) {
        for (Planned planned : plan) {
            int device = planned.device();
            if (planned.step() instanceof Delay) {
                Bench bench = session.device(device);
                bench.slow(bench.defaultStream());
            } else if (planned.step() instanceof Transfer transfer
                    && transfer.operation() == Operation.INVERT
                    && !kernelsByDevice.containsKey(device)) {
                Kernels kernels = session.capability(Kernels.class);
                long module = kernels.loadModule(device, kernels.selfTestImage().orElseThrow());
                session.atEnd(() -> kernels.unloadModule(device, module));
                long kernel = kernels.findKernel(device, module, Kernels.SELF_TEST_KERNEL);
                session.atEnd(() -> kernels.releaseKernel(device, kernel));
                kernelsByDevice.put(device, kernel);
            }
        }
    }

    synchronized long kernel(int device) {
        return Objects.requireNonNull(kernelsByDevice.get(device));
    }

    /** Checks that a new address is aligned, and apart from the live ranges of its kind. */
    synchronized long claim(String kind, long start, long length, long alignment) {
        Stop.unless(
                start != 0 && start % alignment == 0,
                Kind.WRONG_HANDLE,
                "an address that is a multiple of " + alignment + " and not 0",
                "it is " + Expect.hex(start));
        return claim(kind, start, length);
    }

    synchronized long claim(String kind, long start, long length) {
        TreeMap<Long, Long> live = liveRanges.computeIfAbsent(kind, absent -> new TreeMap<>());
        Map.Entry<Long, Long> nearest = live.floorEntry(start + length - 1);
        if (nearest != null && nearest.getKey() + nearest.getValue() > start) {
            throw new Stop(
                    Kind.WRONG_HANDLE,
                    "new " + kind + " to be apart from all that is live",
                    Expect.hex(start) + " collides with " + Expect.hex(nearest.getKey()));
        }
        live.put(start, length);
        return start;
    }

    /** Comes before the call that gives the range back, since another thread may get it at once. */
    synchronized long release(String kind, long start) {
        Objects.requireNonNull(liveRanges.get(kind)).remove(start);
        return start;
    }

    /** Frees host memory as late as a bound on its size allows. */
    static synchronized void retire(HostRegion region) {
        RETIRED.add(region);
        retiredBytes += region.size();
        while (retiredBytes > MOST_RETIRED_BYTES) {
            HostRegion oldest = RETIRED.remove();
            retiredBytes -= oldest.size();
            HostMemory.free(oldest.address());
        }
    }
}
