package io.accelport.runtime;

import io.accelport.runtime.internal.driver.DeviceContext;
import io.accelport.spi.BadArgumentException;
import java.util.List;
import java.util.Locale;

/** Reads a backend's option that is one of a few words. */
final class OptionChoice {
    private OptionChoice() {}

    /** Returns the chosen word in lower case, or the first word if the option is not set. */
    static String of(DeviceContext context, String option, String... words) {
        String typed = context.backendResources()
                .services()
                .option(context.driver().id().type(), option)
                .orElse(words[0])
                .strip();
        String choice = typed.toLowerCase(Locale.ROOT);
        List<String> all = List.of(words);
        if (!all.contains(choice)) {
            throw new BadArgumentException(
                    "The option '" + option + "' (" + variable(context, option) + ") is '" + typed
                            + "': set it to '" + String.join("', '", all.subList(0, words.length - 1)) + "' or '"
                            + words[words.length - 1] + "'.");
        }
        return choice;
    }

    static String variable(DeviceContext context, String option) {
        return BackendOptions.key(context.driver().id().type(), option)
                .replace('.', '_')
                .toUpperCase(Locale.ROOT);
    }
}
