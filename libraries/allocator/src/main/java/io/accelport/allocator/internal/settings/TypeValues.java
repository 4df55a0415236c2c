package io.accelport.allocator.internal.settings;

import io.accelport.allocator.internal.cache.CacheSettings;
import io.accelport.spi.SettingKey;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** The values of one device type, or the shared ones. It does not change once built, and holds no hook. */
final class TypeValues {
    final Map<String, EffectiveValue> byKey = new LinkedHashMap<>();

    /** The vendor's keys that the user has set, in canonical form. */
    final Map<String, String> vendorValues = new HashMap<>();

    /** The keys whose values are not the shared ones. */
    final Set<String> ownKeys = new HashSet<>();

    /** The common keys that are set but do nothing, each with what it lacks. */
    final Map<Assignment, String> idle = new LinkedHashMap<>();

    /** The assignments of common keys that do something here. */
    final Set<Assignment> effective = new HashSet<>();

    final CacheSettings cache;

    private final String type;
    private final Map<CommonKey, Assignment> accepted = new LinkedHashMap<>();
    private final Map<String, List<Assignment>> chosen = new HashMap<>();

    /** Takes each key from the last layer that has it: the vendor's variable, plain keys, then prefixed keys. */
    TypeValues(String type, List<Assignment> fromVariable, Inputs inputs, Diagnostics diagnostics) {
        this.type = type;
        choose(fromVariable, true);
        choose(inputs.assignments().stream().filter(Assignment::isPlain).toList(), false);
        choose(
                inputs.assignments().stream()
                        .filter(given -> !given.isPlain() && given.type().equals(type))
                        .toList(),
                true);
        cache = readCommonKeys(diagnostics);
        warnOfPaging(inputs.pagingByType().getOrDefault(type, Paging.TWICE), diagnostics);
        List<Vendor> vendors = inputs.vendorsOf(type);
        for (Vendor vendor : vendors) {
            vendor.keys().values().forEach(key -> readVendorKey(key, vendors, diagnostics));
        }
    }

    private void choose(List<Assignment> layer, boolean own) {
        Map<String, List<Assignment>> byName = layer.stream().collect(Collectors.groupingBy(Assignment::key));
        chosen.putAll(byName);
        if (own) {
            ownKeys.addAll(byName.keySet());
        } else {
            ownKeys.removeAll(byName.keySet());
        }
    }

    private CacheSettings readCommonKeys(Diagnostics diagnostics) {
        CommonValues values = new CommonValues();
        for (CommonKey key : CommonKey.values()) {
            for (Assignment given : chosen.getOrDefault(key.key(), List.of())) {
                try {
                    values.assign(key, given);
                    accepted.put(key, given);
                } catch (Mistake mistake) {
                    diagnostics.ignore(given.source(), mistake);
                }
            }
        }
        for (CommonKey key : CommonKey.values()) {
            Optional<String> source = Optional.ofNullable(accepted.get(key))
                    .map(given -> given.source().name());
            byKey.put(key.key(), EffectiveValue.ofCommon(key, type, values.get(key), source));
        }
        accepted.forEach((key, given) -> values.missingPartnerOf(key)
                .ifPresentOrElse(partner -> idle.put(given, partner), () -> effective.add(given)));
        return values.toCacheSettings();
    }

    private void warnOfPaging(Paging paging, Diagnostics diagnostics) {
        Assignment expandable = accepted.get(CommonKey.EXPANDABLE_SEGMENTS);
        Assignment backend = accepted.get(CommonKey.BACKEND);
        String noEffect = " has no effect on " + type + " devices, which have no virtual memory.";
        if (expandable != null && cache.expandableSegments() && paging == Paging.NONE) {
            diagnostics.warn(expandable, expandable.key() + noEffect);
        }
        if (backend != null && cache.strategy() == CacheSettings.Strategy.STITCHED && paging != Paging.TWICE) {
            String fallback = " gives expandable segments on " + type + " devices, which cannot map a page twice.";
            diagnostics.warn(backend, "backend:stitched" + (paging == Paging.NONE ? noEffect : fallback));
        }
    }

    private void readVendorKey(SettingKey key, List<Vendor> vendors, Diagnostics diagnostics) {
        ownKeys.add(key.name());
        byKey.put(key.name(), EffectiveValue.ofVendor(key, type, key.defaultValue(), Optional.empty()));
        for (Assignment given : chosen.getOrDefault(key.name(), List.of())) {
            try {
                String value = readByAll(given, vendors);
                vendorValues.put(key.name(), value);
                byKey.put(
                        key.name(),
                        EffectiveValue.ofVendor(
                                key, type, value, Optional.of(given.source().name())));
                if (!key.hasEffect()) {
                    diagnostics.warn(given, key.name() + " is accepted, but has no effect on " + type + " devices.");
                }
            } catch (Mistake mistake) {
                diagnostics.ignore(given.source(), mistake, true);
            }
        }
    }

    /** Any of a type's providers may come to serve, so each that knows the key must accept. The newest has the word. */
    private static String readByAll(Assignment given, List<Vendor> vendors) {
        String value = "";
        for (Vendor vendor : vendors) {
            SettingKey key = vendor.keys().get(given.key());
            if (key != null) {
                value = vendor.read(key, given);
            }
        }
        return value;
    }
}
