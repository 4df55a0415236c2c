package io.accelport.allocator.internal.settings;

import io.accelport.allocator.Setting;
import io.accelport.spi.SettingKey;
import java.util.List;
import java.util.Optional;

/** The implementation of {@link Setting}. */
record EffectiveValue(String key, Optional<String> type, Optional<Object> value, String text, Optional<String> source)
        implements Setting {

    static EffectiveValue ofCommon(CommonKey key, String type, Optional<Object> value, Optional<String> source) {
        String text = value.map(EffectiveValue::write).orElse("no limit");
        return new EffectiveValue(key.key(), Optional.of(type).filter(name -> !name.isEmpty()), value, text, source);
    }

    static EffectiveValue ofVendor(SettingKey key, String type, String canonical, Optional<String> source) {
        Optional<Object> value = canonical.isEmpty() ? Optional.empty() : Optional.of(typed(key, canonical));
        return new EffectiveValue(
                key.name(), Optional.of(type), value, value.isEmpty() ? "not set" : canonical, source);
    }

    @Override
    public String toString() {
        return type.map(name -> name + ".").orElse("") + key + ":" + text + " (" + source.orElse("default") + ")";
    }

    private static Object typed(SettingKey key, String canonical) {
        if (key.kind() == SettingKey.Kind.FLAG) {
            return Boolean.parseBoolean(canonical);
        }
        try {
            return key.kind() == SettingKey.Kind.WHOLE_NUMBER ? Long.valueOf(canonical) : canonical;
        } catch (NumberFormatException rewrittenByItsHook) {
            return canonical;
        }
    }

    private static String write(Object value) {
        if (value instanceof Boolean flag) {
            return flag ? "True" : "False";
        }
        return value instanceof List<?> slots ? Divisions.write(slots) : value.toString();
    }
}
