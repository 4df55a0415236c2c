package io.accelport.benchmarks.memory;

import io.accelport.benchmarks.harness.Bench;
import io.accelport.benchmarks.harness.CannotRunException;
import io.accelport.benchmarks.harness.Cost;
import io.accelport.benchmarks.harness.Processes;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.zip.GZIPInputStream;

/** PyTorch's own allocator, as the program that {@code peer/setup.sh} builds. */
final class PyTorch {
    private static final Duration MEASURING = Duration.ofMillis(1500);

    private final Bench bench;
    private final Path program;

    /** Builds the program if it is not in the cache. */
    PyTorch(Bench bench) {
        this.bench = bench;
        String cache = Objects.requireNonNullElse(
                System.getenv("XDG_CACHE_HOME"), System.getProperty("user.home") + "/.cache");
        Path home = Path.of(Objects.requireNonNullElse(System.getenv("PEER_HOME"), cache + "/accelport-peer"));
        program = home.resolve("bin/replay");
        if (!Files.isExecutable(program)) {
            System.err.println("building PyTorch's allocator in " + home + ", which downloads about 500 MB");
            try {
                Processes.run(Processes.command(bench.root().resolve("tools/benchmarks/peer/setup.sh"), home));
            } catch (CannotRunException e) {
                throw new CannotRunException(
                        "Building PyTorch's allocator needs Linux on x86-64, micromamba, gcc and g++.", e);
            }
        }
    }

    Cost perEvent(Path trace) {
        return medianPass(() -> feed(trace, "time"));
    }

    String addressHash(Path trace) {
        String columns = feed(trace, "stats");
        return columns.substring(columns.lastIndexOf('\t') + 1);
    }

    Cost perPairOnOwnStreams(int threads, int bytes) {
        return medianPass(() -> Processes.run(Processes.command(program, "pair", threads, bytes, "own")));
    }

    private String feed(Path trace, String mode) {
        Path plain = bench.scratch().resolve("trace.txt");
        try (InputStream text = new GZIPInputStream(Files.newInputStream(trace))) {
            Files.copy(text, plain, StandardCopyOption.REPLACE_EXISTING);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return Processes.run(Processes.command(program, mode).redirectInput(plain.toFile()));
    }

    /** The program prints its median, fastest and slowest pass. It is repeated for as long as a JMH run measures. */
    private static Cost medianPass(Supplier<String> run) {
        List<Cost> medians = new ArrayList<>();
        long start = System.nanoTime();
        do {
            medians.add(Cost.ofNanos(Double.parseDouble(run.get().split("\t", -1)[0])));
        } while (System.nanoTime() - start < MEASURING.toNanos());
        return Cost.medianOf(medians);
    }
}
