package io.accelport.registry.internal.validation;

import io.accelport.spi.Backend;
import io.accelport.spi.BackendContext;
import io.accelport.spi.BackendInfo;
import io.accelport.spi.BackendUnavailableException;
import java.util.Locale;
import java.util.Optional;

/**
 * What the backend option {@value #OPTION} asks for.
 *
 * @param logsCalls whether every call is logged
 * @param checksBytes whether every copy and fill is waited for and read back
 */
public record Validation(boolean logsCalls, boolean checksBytes) {
    public static final String OPTION = "validate";

    /**
     * Reads the option, and is empty if it is off.
     *
     * @throws BackendUnavailableException if its value means nothing
     */
    public static Optional<Validation> askedFor(BackendContext context) {
        String value = context.option(OPTION).orElse("").strip();
        String words = value.toLowerCase(Locale.ROOT);
        if (words.matches("|false|off|no|0")) {
            return Optional.empty();
        }
        boolean log = false;
        boolean bytes = false;
        for (String word : words.split("[,+\\s]+", -1)) {
            log |= word.equals("log");
            bytes |= word.equals("bytes");
            if (!word.matches("|true|on|yes|1|log|bytes")) {
                throw new BackendUnavailableException("The option '" + OPTION + "' is '" + value
                        + "': set it to true, false, log, bytes or log,bytes.");
            }
        }
        return Optional.of(new Validation(log, bytes));
    }

    /** Wraps a backend. One that has adopted another's handles must be given that one's ledger, if it had any. */
    public Backend wrap(Backend backend, BackendInfo info, HandleTable handleTable) {
        CallLog callLog = new CallLog(info, logsCalls);
        Watcher watcher = new Watcher(
                callLog,
                new Checks(backend, callLog, handleTable),
                checksBytes ? new ReadBack(backend, callLog, handleTable) : null);
        return watcher.watch(Backend.class, backend);
    }
}
