package io.accelport.allocator.internal.settings;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * All that the values depend on. Immutable.
 *
 * @param initial the common sources that were set at the start, the winner first
 * @param assignments those in force, from the winner and from later changes
 * @param lastChange the latest string applied since the start
 * @param vendors oldest first
 * @param pagingByType known only for the types whose backend has been opened
 */
record Inputs(
        Map<String, String> environment,
        List<Source> initial,
        List<Assignment> assignments,
        Optional<Source> lastChange,
        List<Vendor> vendors,
        Map<String, Paging> pagingByType) {

    /** A plain key replaces its earlier values for every type, and a prefixed key that for its own type. */
    Inputs changedBy(Source source, List<Assignment> changes) {
        Set<String> named = changes.stream().map(Assignment::name).collect(Collectors.toSet());
        Stream<Assignment> kept = assignments.stream()
                .filter(old ->
                        !CommonKey.resets(old.key()) && !named.contains(old.key()) && !named.contains(old.name()));
        return new Inputs(
                environment,
                initial,
                Stream.concat(kept, changes.stream()).toList(),
                Optional.of(source),
                vendors,
                pagingByType);
    }

    Inputs restarted(List<Assignment> ofTheStart) {
        return new Inputs(environment, initial, ofTheStart, Optional.empty(), vendors, pagingByType);
    }

    Inputs with(Vendor arrival) {
        List<Vendor> next = new ArrayList<>(vendors);
        for (Vendor vendor : vendorsOf(arrival.type())) {
            if (!vendor.isPresent()) {
                next.remove(vendor);
            }
        }
        next.add(arrival);
        return new Inputs(environment, initial, assignments, lastChange, List.copyOf(next), pagingByType);
    }

    Inputs without(Vendor departure) {
        List<Vendor> next = new ArrayList<>(vendors);
        if (next.remove(departure) && vendorsOf(departure.type()).size() == 1) {
            next.add(departure.departed());
        }
        return new Inputs(environment, initial, assignments, lastChange, List.copyOf(next), pagingByType);
    }

    Inputs with(String type, Paging paging) {
        Map<String, Paging> next = new HashMap<>(pagingByType);
        next.put(type, paging);
        return new Inputs(environment, initial, assignments, lastChange, vendors, Map.copyOf(next));
    }

    List<Vendor> vendorsOf(String type) {
        List<Vendor> own = new ArrayList<>();
        for (Vendor vendor : vendors) {
            if (vendor.type().equals(type)) {
                own.add(vendor);
            }
        }
        return own;
    }

    /** Tells whether no source at all is set, so that every value is its default. */
    boolean isBlank() {
        for (Vendor vendor : vendors) {
            for (String name : vendor.variables()) {
                if (environment.containsKey(name)) {
                    return false;
                }
            }
        }
        return initial.isEmpty() && lastChange.isEmpty();
    }

    /** Returns those of a type's own variables that are set, best first. */
    List<Source> variablesOf(String type) {
        List<Source> set = new ArrayList<>();
        for (Vendor vendor : vendorsOf(type)) {
            for (String name : vendor.variables()) {
                String text = environment.get(name);
                if (text != null
                        && !set.contains(new Source(name, text))
                        && !initial.contains(new Source(name, text))) {
                    set.add(new Source(name, text));
                }
            }
        }
        return set;
    }

    Optional<Source> lastApplied() {
        return lastChange.or(() -> initial.stream().findFirst());
    }
}
