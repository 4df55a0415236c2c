package io.accelport.system.transport;

import io.accelport.runtime.Accelport;
import io.accelport.runtime.Device;
import io.accelport.runtime.DeviceBuffer;
import io.accelport.transport.TransportException;
import io.accelport.transport.pipe.Listener;
import io.accelport.transport.pipe.Pipe;
import io.accelport.transport.pipe.Pipes;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;

/** A process that kills one {@link Victim} after another, and compares what it holds before and after. */
final class Survivor {
    private static final int WARM_UP_KILLS = 2;
    private static final long MOST_HEAP_GROWTH = 2 << 20;

    private final Accelport port = Victim.open();
    private final Device device = port.device("sim:0");
    private final DeviceBuffer buffer = device.defaultStream().allocate(Victim.LARGEST);
    private final Pipes pipes = Pipes.open(port);
    private final Listener listener = pipes.listen(0);
    private final Map<String, Integer> outcomes = new TreeMap<>();

    /** Takes the first seed, and the number of kills. */
    public static void main(String[] args) throws IOException {
        int first = Integer.parseInt(args[0]);
        Survivor survivor = new Survivor();
        for (int seed = -WARM_UP_KILLS; seed < 0; seed++) {
            survivor.kill(seed, true);
        }
        Map<String, Long> before = survivor.holdings();
        long heapBefore = heap();
        survivor.outcomes.clear();
        for (int seed = first; seed < first + Integer.parseInt(args[1]); seed++) {
            survivor.kill(seed, false);
        }
        Map<String, Long> after = survivor.holdings();
        for (int tries = 0; tries < 600 && !grown(before, after).isEmpty(); tries++) {
            LockSupport.parkNanos(100_000_000);
            after = survivor.holdings();
        }
        long heapGrowth = heap() - heapBefore;
        System.out.println(survivor.outcomes + "\n" + before + "\n" + after + "\nthe heap grew by " + heapGrowth);
        System.out.println("leaked " + grown(before, after) + (heapGrowth > MOST_HEAP_GROWTH ? " and heap" : ""));
    }

    private static List<String> grown(Map<String, Long> before, Map<String, Long> after) {
        return before.keySet().stream()
                .filter(key -> after.get(key) > before.get(key))
                .toList();
    }

    /** Half of the kills come about the handshake, and the others after some messages. */
    private void kill(int seed, boolean warmingUp) throws IOException {
        SplittableRandom random = new SplittableRandom(seed);
        boolean listens = seed % 2 == 0;
        int messages = warmingUp ? 20 : random.nextBoolean() ? 0 : 1 + random.nextInt(8);
        CountDownLatch received = new CountDownLatch(messages);
        CompletableFuture<Pipe> connected;
        CompletableFuture<?> talking;
        try (Child victim = Child.brief(
                Victim.class, random.nextLong(), listens ? 0 : ((InetSocketAddress) listener.address()).getPort())) {
            int victimsPort = Integer.parseInt(victim.await("port "));
            connected = listens ? pipes.connect(victimsPort) : listener.accept();
            talking = connected.thenCompose(pipe -> Victim.talk(pipe, buffer, new Random(seed), received::countDown));
            Pipe unused = connected.join();
            if (!received.await(2, TimeUnit.MINUTES)) {
                throw new AssertionError("The messages of seed " + seed + " did not come: " + talking);
            }
            LockSupport.parkNanos(random.nextLong(messages == 0 ? 200_000_000 >> random.nextInt(6) : 3_000_000));
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
        try (Pipe pipe = connected.join()) {
            Throwable end = talking.handle((result, failure) -> failure.getCause())
                    .orTimeout(2, TimeUnit.MINUTES)
                    .join();
            if (!(end instanceof TransportException failure)) {
                throw new AssertionError("Seed " + seed + " ended with another failure.", end);
            }
            outcomes.merge(failure.reason() + (pipe.usesRing() ? " in a ring" : " on a socket"), 1, Integer::sum);
        }
    }

    private Map<String, Long> holdings() throws IOException {
        Map<String, Long> counts = new TreeMap<>();
        counts.put("handles", (long) port.openHandles().size());
        counts.put("device bytes", device.memory().stats().allocatedBytes().current());
        // Idle threads of the pools, and the JDK's that wait for children, end by themselves.
        counts.put(
                "threads",
                Thread.getAllStackTraces().keySet().stream()
                        .filter(thread -> !thread.getName()
                                .matches("process reaper.*|CompletableFutureDelay.*|accelport-pipe-loop.*"))
                        .count());
        counts.put(
                "mapped rings",
                Files.readAllLines(Path.of("/proc/self/maps")).stream()
                        .filter(line -> line.contains("accelport-ring"))
                        .count());
        try (Stream<Path> descriptors = Files.list(Path.of("/proc/self/fd"));
                Stream<Path> files = Files.list(Path.of("/dev/shm"))) {
            counts.put("descriptors", descriptors.count());
            counts.put(
                    "files",
                    files.filter(file -> file.toString().contains("accelport-ring"))
                            .count());
        }
        return counts;
    }

    private static long heap() {
        System.gc();
        return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
    }
}
