package io.accelport.spi;

import java.util.Map;
import java.util.Optional;

/** What the core tells a backend. A plugin may keep it and call it from any thread; only the core implements it. */
public interface BackendContext {
    /**
     * Returns one of the plugin's options, such as {@code library}. For the type {@code acme} that is the value set in
     * code, or else the system property {@code accelport.acme.library}, or else {@code ACCELPORT_ACME_LIBRARY}.
     */
    Optional<String> option(String name);

    /**
     * Returns the present value of one of the {@link ConfigParserHook#keys}, in canonical form, or nothing if the user
     * has not set it. It may change while the backend is open.
     */
    default Optional<String> setting(String key) {
        return Optional.empty();
    }

    /**
     * Returns the {@link Handover#state} of the backend being replaced, if there is one and its {@link Handover#domain}
     * is the given one. Answers only during {@link BackendProvider#open}. A plugin that takes the state and then fails
     * to open must leave it intact.
     */
    default Optional<Map<String, Object>> predecessorState(String domain) {
        return Optional.empty();
    }

    /** Returns a context with just these options, for opening a backend directly in a test. */
    static BackendContext of(Map<String, String> options) {
        Map<String, String> copy = Map.copyOf(options);
        return name -> Optional.ofNullable(copy.get(name));
    }
}
