package io.accelport.conformance.internal.rules;

import java.util.List;

/** The rules of one contract or capability. */
public record Chapter(String title, List<Rule> rules) {
    static Chapter of(String title, Rule... rules) {
        return new Chapter(title, List.of(rules));
    }
}
