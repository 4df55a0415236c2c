package io.accelport.plugin.support;

import io.accelport.spi.BackendContext;
import io.accelport.spi.BackendUnavailableException;
import java.util.Locale;

/**
 * How Java reaches C. The backend's option {@code binding} chooses, or else the system property
 * {@code accelport.binding}, or else {@code ACCELPORT_BINDING}: {@code jna}, {@code foreign} or {@code auto}.
 */
public enum Binding {
    /** JNA's direct mapping: the default before Java 22. */
    JNA,
    /** The foreign-function API: the default from Java 22 on. */
    FOREIGN;

    private static final int FIRST_JAVA_WITH_FOREIGN = 22;

    static Binding chosenBy(BackendContext context) {
        String choice = context.option("binding").orElse("");
        if (choice.isBlank()) {
            choice = System.getProperty("accelport.binding", "");
        }
        if (choice.isBlank()) {
            choice = System.getenv().getOrDefault("ACCELPORT_BINDING", "");
        }
        int java = Runtime.version().feature();
        return switch (choice.strip().toLowerCase(Locale.ROOT)) {
            case "", "auto" -> java >= FIRST_JAVA_WITH_FOREIGN ? FOREIGN : JNA;
            case "jna" -> JNA;
            case "foreign", "ffm" -> {
                if (java < FIRST_JAVA_WITH_FOREIGN) {
                    throw new BackendUnavailableException("The binding 'foreign' needs Java " + FIRST_JAVA_WITH_FOREIGN
                            + " or later, and this is Java " + java + ". Choose 'jna' or 'auto'.");
                }
                yield FOREIGN;
            }
            default ->
                throw new BackendUnavailableException(
                        "'" + choice + "' is not a native binding. Choose 'auto', 'jna' or 'foreign'.");
        };
    }
}
