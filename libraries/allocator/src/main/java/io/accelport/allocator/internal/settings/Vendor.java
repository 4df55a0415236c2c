package io.accelport.allocator.internal.settings;

import io.accelport.allocator.internal.settings.Mistake.Gravity;
import io.accelport.spi.BadArgumentException;
import io.accelport.spi.ConfigParserHook;
import io.accelport.spi.SettingKey;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One provider's hook, and a copy of what it declared. No failure of a hook leaves here as anything but text, since an
 * exception would keep the plugin's classes loaded.
 */
final class Vendor {
    private final String type;
    private final Map<String, SettingKey> keys;
    private final List<String> variables;
    private final @Nullable ConfigParserHook hook;

    private Vendor(String type, Map<String, SettingKey> keys, List<String> variables, @Nullable ConfigParserHook hook) {
        this.type = type;
        this.keys = keys;
        this.variables = variables;
        this.hook = hook;
    }

    /** Throws a {@link BadArgumentException} to refuse the hook. */
    static Vendor of(String type, ConfigParserHook hook) {
        List<SettingKey> declared;
        List<String> variables;
        try {
            declared = List.copyOf(hook.keys());
            variables = List.copyOf(hook.environmentVariables());
        } catch (Throwable e) {
            throw refusal(type, "it threw " + e);
        }
        Map<String, SettingKey> keys = new LinkedHashMap<>();
        for (SettingKey key : declared) {
            if (CommonKey.find(key.name()).isPresent()) {
                throw refusal(type, "'" + key.name() + "' is a common key, which every backend already has");
            }
            if (keys.put(key.name(), key) != null) {
                throw refusal(type, "it declares '" + key.name() + "' twice");
            }
        }
        return new Vendor(type, Collections.unmodifiableMap(keys), variables, hook);
    }

    /** Returns a stand-in without the hook, so that a backend that drains or awaits a successor keeps its values. */
    Vendor departed() {
        return new Vendor(type, keys, variables, null);
    }

    boolean isPresent() {
        return hook != null;
    }

    String type() {
        return type;
    }

    Map<String, SettingKey> keys() {
        return keys;
    }

    List<String> variables() {
        return variables;
    }

    /** Returns the canonical value of one of this vendor's keys. */
    String read(SettingKey key, Assignment given) {
        String canonical = switch (key.kind()) {
            case FLAG -> Values.flag(key.name(), given.word()) ? "True" : "False";
            case WHOLE_NUMBER -> Long.toString(wholeNumber(key, given.word()));
            case CHOICE -> Values.choice(key.name(), key.choices(), given.word());
            case TEXT -> given.text();
        };
        int position = given.value().get(0).position();
        try {
            return hook == null ? canonical : Objects.requireNonNull(hook.parse(key.name(), canonical), "no value");
        } catch (BadArgumentException refused) {
            throw new Mistake(
                    position,
                    "the " + type + " backend refuses " + Mistake.quote(canonical) + " for " + key.name() + ": "
                            + refused.getMessage());
        } catch (Throwable e) {
            throw new Mistake(
                    position,
                    Gravity.BROKEN_HOOK,
                    "the " + type + " backend's hook threw " + e + " while reading " + key.name() + ".");
        }
    }

    private static long wholeNumber(SettingKey key, Token word) {
        long number = Values.signed(key.name(), word);
        if (number < key.minimum() || number > key.maximum()) {
            String range = key.maximum() == Long.MAX_VALUE
                    ? "of at least " + key.minimum()
                    : "from " + key.minimum() + " to " + key.maximum();
            throw Values.unfit(key.name(), "a whole number " + range, word);
        }
        return number;
    }

    private static BadArgumentException refusal(String type, String cause) {
        return new BadArgumentException("The " + type + " backend's settings hook is refused: " + cause + ".");
    }
}
