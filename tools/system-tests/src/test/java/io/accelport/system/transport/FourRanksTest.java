package io.accelport.system.transport;

import static io.accelport.system.transport.Rank.COUNT;
import static io.accelport.system.transport.Rank.WORLD;
import static io.accelport.system.transport.Rank.valuesOf;
import static org.assertj.core.api.Assertions.assertThat;

import io.accelport.spi.collective.Reduction;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.IntBinaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Four JVMs: over pipes, on each vendor's double, and with a different vendor in each. */
@Tag("slow")
class FourRanksTest {
    private static final Map<Reduction, IntBinaryOperator> OPERATORS = Map.of(
            Reduction.SUM, Integer::sum,
            Reduction.PRODUCT, (one, other) -> one * other,
            Reduction.MAX, Math::max,
            Reduction.MIN, Math::min);

    private static int[] reduced(Reduction reduction) {
        return IntStream.range(0, COUNT)
                .map(i -> IntStream.range(0, WORLD)
                        .map(rank -> valuesOf(rank)[i])
                        .reduce(OPERATORS.get(reduction))
                        .orElseThrow())
                .toArray();
    }

    private static List<String> reference(int rank) {
        int[] gathered = IntStream.range(0, WORLD)
                .flatMap(it -> IntStream.of(valuesOf(it)))
                .toArray();
        int[] part = Arrays.copyOfRange(reduced(Reduction.SUM), rank * COUNT / WORLD, (rank + 1) * COUNT / WORLD);
        int[] ofTheOthers = IntStream.range(1, WORLD)
                .flatMap(step -> IntStream.of(valuesOf((rank + step) % WORLD)))
                .toArray();
        List<String> lines = new ArrayList<>();
        for (String group : Rank.GROUPS) {
            String start = "= " + group + " ";
            lines.add(start + "library " + Drivers.TYPES.contains(group));
            Rank.REDUCTIONS.forEach(it -> lines.add(start + "allReduce " + it + " " + Arrays.toString(reduced(it))));
            lines.add(start + "allGather " + Arrays.toString(gathered));
            lines.add(start + "reduceScatter " + Arrays.toString(part));
            lines.add(start + "receive " + Arrays.toString(valuesOf((rank + WORLD - 1) % WORLD)));
            lines.add(start + "exchange " + Arrays.toString(ofTheOthers));
            lines.add(start + "broadcast " + Arrays.toString(valuesOf(2)));
        }
        return lines;
    }

    @Test
    void everyCollectiveMatchesASequentialReferenceAndAKilledRankFailsTheOthers(@TempDir Path folder) throws Exception {
        List<Child> ranks = new ArrayList<>();
        try (Drivers drivers = new Drivers()) {
            for (int rank = 0; rank < WORLD; rank++) {
                ranks.add(new Child(drivers.environment(), Rank.class, rank, folder));
            }
            for (Child rank : ranks) {
                rank.await("ready");
            }
            ranks.get(WORLD - 1).close();

            for (int rank = 0; rank < WORLD; rank++) {
                List<String> lines = rank < WORLD - 1
                        ? ranks.get(rank).finish(0)
                        : ranks.get(rank).linesSoFar();
                assertThat(lines).filteredOn(line -> line.startsWith("= ")).isEqualTo(reference(rank));
                if (rank < WORLD - 1) {
                    assertThat(lines).contains("open []");
                    Rank.GROUPS.forEach(
                            group -> assertThat(lines).anyMatch(line -> line.startsWith("failed " + group)));
                }
            }
        } finally {
            ranks.forEach(Child::close);
        }
    }
}
