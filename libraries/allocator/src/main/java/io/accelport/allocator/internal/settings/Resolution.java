package io.accelport.allocator.internal.settings;

import io.accelport.allocator.Setting;
import io.accelport.allocator.internal.settings.Mistake.Gravity;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The values of every type that some inputs give, and what had to be ignored on the way. Its answers never change.
 *
 * <p>Blank inputs reach no hook and can have no findings, so they are resolved only when a value is asked for. That
 * keeps this work out of a program's start-up.
 */
final class Resolution {
    final Inputs inputs;
    final Diagnostics diagnostics = new Diagnostics();

    private volatile @Nullable TypeValues shared;
    private final Map<String, TypeValues> byType = new LinkedHashMap<>();
    private final Map<String, Source> variableByType = new HashMap<>();

    Resolution(Inputs inputs) {
        this.inputs = inputs;
        if (!inputs.isBlank()) {
            shared = resolve();
        }
    }

    /** Resolves now if values are in use, so that a plugin's arrival does not leave this work to a request. */
    void prepareToReplace(Resolution earlier) {
        if (earlier.shared != null) {
            resolved();
        }
    }

    /** Returns the shared values. Afterwards {@link #byType} is complete. */
    private TypeValues resolved() {
        TypeValues known = shared;
        return known != null ? known : resolveOnce();
    }

    private synchronized TypeValues resolveOnce() {
        if (shared == null) {
            shared = resolve();
        }
        return shared;
    }

    private TypeValues resolve() {
        inputs.initial().stream()
                .skip(1)
                .forEach(loser -> diagnostics.shadowed(
                        loser.name(), inputs.initial().get(0).name()));
        Set<String> types = new TreeSet<>();
        inputs.vendors().forEach(vendor -> types.add(vendor.type()));
        inputs.assignments().stream().filter(given -> !given.isPlain()).forEach(given -> types.add(given.type()));
        types.forEach(this::chooseVariable);
        inputs.assignments().forEach(given -> checkKnown(given, vendor -> true));
        TypeValues common = new TypeValues(Assignment.EVERY_TYPE, List.of(), inputs, diagnostics);
        types.forEach(type -> byType.put(type, new TypeValues(type, readVariable(type), inputs, diagnostics)));
        warnOfIdleKeys(common);
        return common;
    }

    TypeValues of(String type) {
        TypeValues common = resolved();
        return byType.getOrDefault(type, common);
    }

    List<Setting> overview() {
        List<Setting> values = new ArrayList<>(resolved().byKey.values());
        byType.forEach((type, own) -> own.byKey.values().stream()
                .filter(value -> own.ownKeys.contains(value.key()))
                .filter(value -> value.source().isPresent() || isPresent(type))
                .forEach(values::add));
        return List.copyOf(values);
    }

    Optional<Source> lastApplied(String type) {
        return inputs.lastApplied().or(() -> Optional.ofNullable(variableByType.get(type)));
    }

    private void chooseVariable(String type) {
        List<Source> variables = inputs.variablesOf(type);
        if (inputs.initial().isEmpty() && !variables.isEmpty()) {
            Source winner = variables.get(0);
            variableByType.put(type, winner);
            variables.stream()
                    .skip(1)
                    .forEach(loser -> diagnostics.shadowed("For " + type + ", " + loser.name(), winner.name()));
        } else {
            variables.forEach(loser ->
                    diagnostics.shadowed(loser.name(), inputs.initial().get(0).name()));
        }
    }

    /** A vendor's variable counts as applied at the start, however late the vendor arrives. */
    private List<Assignment> readVariable(String type) {
        Source variable = variableByType.get(type);
        if (variable == null) {
            return List.of();
        }
        try {
            List<Assignment> assignments = Parser.parse(variable);
            assignments.forEach(
                    given -> checkKnown(given, vendor -> variable.equals(variableByType.get(vendor.type()))));
            return assignments.stream()
                    .filter(given -> given.isPlain() || given.type().equals(type))
                    .filter(given -> inputs.lastChange().isEmpty() || !CommonKey.resets(given.key()))
                    .toList();
        } catch (Mistake mistake) {
            diagnostics.ignore(variable, mistake);
            return List.of();
        }
    }

    private void checkKnown(Assignment given, Predicate<Vendor> reached) {
        List<Vendor> readers = inputs.vendors().stream()
                .filter(Vendor::isPresent)
                .filter(reached)
                .filter(vendor -> given.isPlain() || vendor.type().equals(given.type()))
                .toList();
        if (!given.isPlain() && readers.isEmpty()) {
            List<String> types = inputs.vendors().stream().map(Vendor::type).toList();
            diagnostics.warn(
                    given,
                    Mistake.quote(given.name()) + " has no effect until it reaches a backend of type " + given.type()
                            + "." + suggestion(given.type(), types).orElse(""));
        } else if (CommonKey.find(given.key()).isEmpty()
                && readers.stream().noneMatch(vendor -> vendor.keys().containsKey(given.key()))) {
            diagnostics.ignore(given.source(), unknownKey(given, readers));
        }
    }

    private static Mistake unknownKey(Assignment given, List<Vendor> readers) {
        List<String> known = Stream.concat(
                        Arrays.stream(CommonKey.values()).map(CommonKey::key),
                        readers.stream().flatMap(vendor -> vendor.keys().keySet().stream()))
                .toList();
        String otherwise = given.isPlain() && !given.source().isSharedWithPyTorch()
                ? " A key for a backend that arrives later needs its type in front, as in TYPE.KEY."
                : "";
        return new Mistake(
                given.position(),
                Gravity.FOREIGN,
                "unknown key " + Mistake.quote(given.name()) + "."
                        + suggestion(given.key(), known).orElse(otherwise));
    }

    private static Optional<String> suggestion(String typed, List<String> known) {
        return Suggestions.nearest(typed, known)
                .filter(name -> !name.equals(typed))
                .map(name -> " Did you mean '" + name + "'?");
    }

    private void warnOfIdleKeys(TypeValues common) {
        List<TypeValues> all =
                Stream.concat(Stream.of(common), byType.values().stream()).toList();
        all.forEach(values -> values.idle.forEach((given, partner) -> {
            if (all.stream().noneMatch(other -> other.effective.contains(given))) {
                diagnostics.warn(given, given.key() + " has no effect without " + partner + ".");
            }
        }));
    }

    private boolean isPresent(String type) {
        return inputs.vendorsOf(type).stream().anyMatch(Vendor::isPresent);
    }
}
