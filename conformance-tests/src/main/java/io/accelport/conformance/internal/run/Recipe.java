package io.accelport.conformance.internal.run;

import io.accelport.conformance.internal.rig.Effort;
import io.accelport.conformance.internal.rig.Limits;
import io.accelport.conformance.internal.rig.Subject;
import io.accelport.spi.BackendProvider;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * All that a child JVM needs to test the same plugin in the same way.
 *
 * @param locator the name of a {@link ProviderLocator} class
 * @param arguments for the locator
 */
public record Recipe(
        String locator,
        List<String> arguments,
        Map<String, String> options,
        Duration deadline,
        long memoryBytes,
        Effort effort) {

    /** Returns the subject for a provider that is already at hand. */
    public Subject subject(BackendProvider provider) {
        return new Subject(provider, options, Limits.of(deadline, memoryBytes, effort), new ChildPartners(this));
    }

    Subject locate() throws ReflectiveOperationException {
        var constructor =
                Class.forName(locator).asSubclass(ProviderLocator.class).getDeclaredConstructor();
        constructor.setAccessible(true);
        return subject(constructor.newInstance().locate(arguments));
    }

    List<String> toWords() {
        List<String> words = new ArrayList<>(List.of(
                locator,
                deadline.toString(),
                Long.toString(memoryBytes),
                Long.toString(effort.seed()),
                Double.toString(effort.share()),
                effort.search().toString(),
                Boolean.toString(effort.shrinks()),
                Integer.toString(arguments.size())));
        words.addAll(arguments);
        options.forEach((name, value) -> words.addAll(List.of(name, value)));
        return words;
    }

    static Recipe fromWords(List<String> words) {
        int firstOption = 8 + Integer.parseInt(words.get(7));
        Map<String, String> options = new HashMap<>();
        for (int i = firstOption; i < words.size(); i += 2) {
            options.put(words.get(i), words.get(i + 1));
        }
        return new Recipe(
                words.get(0),
                words.subList(8, firstOption),
                options,
                Duration.parse(words.get(1)),
                Long.parseLong(words.get(2)),
                new Effort(
                        Long.parseLong(words.get(3)),
                        Double.parseDouble(words.get(4)),
                        Duration.parse(words.get(5)),
                        Boolean.parseBoolean(words.get(6))));
    }
}
