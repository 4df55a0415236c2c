package io.accelport.cli.config;

import io.accelport.allocator.Setting;
import io.accelport.allocator.Settings;
import io.accelport.cli.terminal.Table;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** The effective settings, for people and for scripts. */
record ConfigReport(Settings settings, List<String> warnings) {
    Table toTable() {
        Table table = new Table("KEY", "VALUE", "SOURCE");
        settings.values().forEach(setting -> table.row(nameOf(setting), setting.text(), sourceOf(setting)));
        return table;
    }

    Map<String, Object> toJson() {
        Map<String, Object> json = new LinkedHashMap<>();
        json.put("values", byName(Setting::value));
        json.put("sources", byName(ConfigReport::sourceOf));
        json.put("last_applied", settings.lastApplied());
        json.put("warnings", warnings);
        return json;
    }

    /** A vendor's key also stands without its type, if every type that has it agrees on the value. */
    private Map<String, Object> byName(Function<Setting, Object> part) {
        List<Setting> all = settings.values();
        Map<String, Object> parts = new LinkedHashMap<>();
        for (Setting setting : all) {
            if (all.stream()
                    .filter(other -> other.key().equals(setting.key()))
                    .allMatch(other -> other.value().equals(setting.value()))) {
                parts.putIfAbsent(setting.key(), part.apply(setting));
            }
            parts.put(nameOf(setting), part.apply(setting));
        }
        return parts;
    }

    private static String nameOf(Setting setting) {
        return setting.type().map(type -> type + ".").orElse("") + setting.key();
    }

    private static String sourceOf(Setting setting) {
        return setting.source().orElse("default");
    }
}
