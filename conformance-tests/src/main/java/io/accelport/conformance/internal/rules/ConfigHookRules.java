package io.accelport.conformance.internal.rules;

import io.accelport.conformance.internal.rig.Expect;
import io.accelport.conformance.internal.rig.Rig;
import io.accelport.conformance.internal.rig.Violation;
import io.accelport.spi.BadArgumentException;
import io.accelport.spi.ConfigParserHook;
import io.accelport.spi.SettingKey;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

final class ConfigHookRules {
    static final Chapter CHAPTER = Chapter.of(
            "Config parser hook",
            new Rule(
                    "F1",
                    "A hook lists the same keys each time, with or without an open backend",
                    ConfigHookRules::stable),
            new Rule("F2", "A hook repeats no key, and names no common one", ConfigHookRules::distinct),
            new Rule(
                    "F3",
                    "`parse` refuses only with `BadArgumentException`, and accepts its own result unchanged",
                    ConfigHookRules::parses),
            new Rule("F4", "`parse` keeps no state", ConfigHookRules::stateless),
            new Rule("F5", "A hook's environment variables are its own, each named once", ConfigHookRules::variables));

    static final Set<String> COMMON_KEYS = Set.of(
            "backend",
            "expandable_segments",
            "garbage_collection_threshold",
            "large_segment_size_mb",
            "max_non_split_rounding_mb",
            "max_split_size_mb",
            "per_process_memory_fraction",
            "pinned_max_cached_size_mb",
            "pinned_max_round_threshold_mb",
            "pinned_use_background_threads",
            "roundup_power2_divisions");

    private static final Set<String> COMMON_VARIABLES = Set.of("ACCELPORT_ALLOC_CONF", "PYTORCH_ALLOC_CONF");

    private ConfigHookRules() {}

    private static void stable(Rig rig) {
        List<SettingKey> keys = List.copyOf(rig.provider().configHook().keys());
        rig.session();
        Expect.same("the list of keys", keys, rig.provider().configHook().keys());
    }

    private static void distinct(Rig rig) {
        Set<String> seen = new HashSet<>();
        for (SettingKey key : rig.provider().configHook().keys()) {
            Expect.that(!COMMON_KEYS.contains(key.name()), "only the vendor's own keys", key + " is a common one");
            Expect.that(seen.add(key.name()), "each key once", key + " is repeated");
        }
    }

    private static void parses(Rig rig) {
        ConfigParserHook hook = rig.provider().configHook();
        for (SettingKey key : hook.keys()) {
            for (String value : samples(key)) {
                parse(hook, key, value).ifPresent(kept -> {
                    Optional<String> again = parse(hook, key, kept);
                    Expect.that(
                            again.equals(Optional.of(kept)),
                            key + ":" + kept + ", which parse returned, to be accepted unchanged",
                            again.map(other -> "it became " + other).orElse("it was refused"));
                });
            }
        }
    }

    private static void stateless(Rig rig) {
        ConfigParserHook hook = rig.provider().configHook();
        List<String> first = answers(hook);
        rig.onNewThread(() -> Expect.same("what parse answers", first, answers(hook)));
    }

    private static List<String> answers(ConfigParserHook hook) {
        return hook.keys().stream()
                .flatMap(key -> samples(key).stream()
                        .map(value -> key + ":" + parse(hook, key, value).orElse(value + " refused")))
                .toList();
    }

    private static List<String> samples(SettingKey key) {
        return switch (key.kind()) {
            case FLAG -> List.of("True", "False");
            case WHOLE_NUMBER ->
                List.of(
                        Long.toString(key.minimum()),
                        Long.toString(key.minimum() + ((key.maximum() - key.minimum()) >>> 1)),
                        Long.toString(key.maximum()));
            case CHOICE -> key.choices();
            case TEXT ->
                List.of(
                        key.defaultValue().isEmpty() ? "0" : key.defaultValue(),
                        "1",
                        "-1",
                        "0.5",
                        "99999999999999999999",
                        "word",
                        "[]",
                        "[1:2,x]");
        };
    }

    private static Optional<String> parse(ConfigParserHook hook, SettingKey key, String value) {
        String expected = "parse to accept " + key + ":" + value + " or throw BadArgumentException";
        String kept;
        try {
            kept = hook.parse(key.name(), value);
        } catch (BadArgumentException refused) {
            return Optional.empty();
        } catch (RuntimeException e) {
            throw new Violation(expected, "it threw " + Expect.describe(e), e);
        }
        Expect.that(kept != null, expected, "it returned null");
        return Optional.of(kept);
    }

    private static void variables(Rig rig) {
        Set<String> seen = new HashSet<>();
        for (String name : rig.provider().configHook().environmentVariables()) {
            Expect.that(name.matches("[A-Za-z_]\\w*"), "the name of a variable", "it is '" + name + "'");
            Expect.that(!COMMON_VARIABLES.contains(name), "only the vendor's own variables", name + " is a common one");
            Expect.that(seen.add(name), "each variable once", name + " is repeated");
        }
    }
}
