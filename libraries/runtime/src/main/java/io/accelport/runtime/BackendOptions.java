package io.accelport.runtime;

import io.accelport.spi.DeviceType;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The options of each backend: from a reconfiguration, or else code, or else a system property, or else the environment. */
final class BackendOptions {
    private static final String ALIAS = "alias";

    private final Map<String, String> inCode;
    private final Map<DeviceType, DeviceType> aliases;
    private volatile Map<DeviceType, Map<String, String>> overrides = Map.of();

    /** The options' keys come from {@link #key}. The aliases lead from a name to the real type. */
    BackendOptions(Map<String, String> inCode, Map<DeviceType, DeviceType> aliases) {
        this.inCode = Map.copyOf(inCode);
        this.aliases = Map.copyOf(aliases);
    }

    static String key(DeviceType type, String name) {
        return "accelport." + type + "." + name;
    }

    /** Reads a system property, or else the environment variable of the same name in capitals. A blank one is not set. */
    static Optional<String> fromOutside(String key) {
        Optional<String> property = notBlank(System.getProperty(key));
        return property.isPresent()
                ? property
                : notBlank(System.getenv(key.replace('.', '_').toUpperCase(Locale.ROOT)));
    }

    static boolean isOnOutside(String key) {
        return Set.of("1", "true", "yes", "on")
                .contains(fromOutside(key).orElse("").toLowerCase(Locale.ROOT));
    }

    void override(Map<DeviceType, Map<String, String>> options) {
        overrides = options;
    }

    Optional<String> get(DeviceType type, String name) {
        return get(overrides, type, name);
    }

    Optional<String> get(Map<DeviceType, Map<String, String>> first, DeviceType type, String name) {
        String key = key(type, name);
        return Optional.ofNullable(first.getOrDefault(type, Map.of()).get(name))
                .or(() -> Optional.ofNullable(inCode.get(key)))
                .or(() -> fromOutside(key));
    }

    Optional<DeviceType> aliasedInCode(DeviceType name) {
        return Optional.ofNullable(aliases.get(name));
    }

    /** Tells whether a type's option {@value #ALIAS} has the name, and no alias in code takes precedence. */
    boolean isAlias(DeviceType name, DeviceType type) {
        return !aliases.containsKey(name)
                && get(type, ALIAS).filter(name.name()::equalsIgnoreCase).isPresent();
    }

    /** Drops the spaces, line ends and quotes that shells and environment files leave around a value. */
    private static Optional<String> notBlank(@Nullable String value) {
        String text = value == null ? "" : unquote(value.strip());
        return text.isEmpty() ? Optional.empty() : Optional.of(text);
    }

    private static String unquote(String text) {
        boolean quoted = text.length() >= 2
                && (text.charAt(0) == '"' || text.charAt(0) == '\'')
                && text.charAt(text.length() - 1) == text.charAt(0);
        return quoted ? text.substring(1, text.length() - 1) : text;
    }
}
