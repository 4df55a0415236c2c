package io.accelport.conformance.mutants;

import io.accelport.spi.BackendProvider;
import io.accelport.spi.DriverException;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * A plugin with one fault.
 *
 * @param rule the rule that must catch it
 * @param clue a part of that rule's message, which shows that it failed for this reason and no other
 */
public record Mutant(String rule, String fault, String clue, Consumer<TestPlugin> change) {
    static List<Mutant> all() {
        return Stream.of(
                        ProviderMutants.ALL,
                        GuardMutants.ALL,
                        GraphMutants.ALL,
                        MatrixMutants.ALL,
                        MemoryMutants.ALL,
                        StreamMutants.ALL,
                        OptionalCallMutants.ALL,
                        MemoryKindMutants.ALL,
                        PortableMutants.ALL,
                        ComputeMutants.ALL,
                        SubtleMutants.ALL,
                        LeakMutants.ALL,
                        LostDeviceMutants.ALL)
                .flatMap(List::stream)
                .toList();
    }

    static Mutant mutant(String rule, String fault, String clue, Consumer<Faults> change) {
        return new Mutant(rule, fault, clue, plugin -> change.accept(plugin.faults));
    }

    static Mutant with(String fault) {
        return all().stream().filter(it -> it.fault.equals(fault)).findFirst().orElseThrow();
    }

    public static BackendProvider pluginWith(String fault) {
        return with(fault).plugin();
    }

    /** Fails as a driver would. */
    static void refuseIf(boolean condition, String message) {
        if (condition) {
            throw new DriverException(message);
        }
    }

    TestPlugin plugin() {
        TestPlugin plugin = new TestPlugin();
        change.accept(plugin);
        return plugin;
    }

    @Override
    public String toString() {
        return rule + " catches " + fault;
    }
}
