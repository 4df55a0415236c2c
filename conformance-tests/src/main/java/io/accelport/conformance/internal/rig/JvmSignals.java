package io.accelport.conformance.internal.rig;

import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import javax.management.JMException;
import javax.management.ObjectName;

/**
 * Finds out whether native code has replaced one of the JVM's signal handlers, from what HotSpot says in {@code jcmd
 * VM.info}. That needs no native call and no earlier reading, so it also finds what happened before it was asked.
 */
public final class JvmSignals {
    /** A signal, its handler, and the indented notes below. */
    private static final Pattern ENTRY =
            Pattern.compile("(?m)^ *(SIG\\w+): ([^,\\n]+), mask=.*((?:\\n +(?:\\*\\*\\*|chained to).*)*)");

    /** The JVM cannot run without these. Any other may be ignored or left alone, as under nohup or -Xrs. */
    private static final List<String> VITAL = List.of("SIGSEGV", "SIGBUS", "SIGFPE", "SIGILL");

    private static final List<String> FOR_SHUTDOWN_AND_DUMPS = List.of("SIGHUP", "SIGINT", "SIGTERM", "SIGQUIT");

    private JvmSignals() {}

    /** Returns the JVM's report, unless this JVM or system has none. */
    public static Optional<String> report() {
        try {
            ObjectName commands = new ObjectName("com.sun.management:type=DiagnosticCommand");
            Object info = ManagementFactory.getPlatformMBeanServer().invoke(commands, "vmInfo", null, null);
            return Optional.of(info.toString())
                    .filter(text -> ENTRY.matcher(text).find());
        } catch (JMException noDiagnosticCommands) {
            return Optional.empty();
        }
    }

    /** Says which handlers in a report are not the JVM's, and whose they are, in words that can follow "but". */
    public static Optional<String> replacedIn(String report) {
        String replaced = ENTRY.matcher(report)
                .results()
                .filter(JvmSignals::isReplaced)
                .map(entry -> entry.group(1) + " goes to " + entry.group(2))
                .collect(Collectors.joining(", "));
        return Optional.of(replaced).filter(text -> !text.isEmpty());
    }

    private static boolean isReplaced(MatchResult entry) {
        String handler = entry.group(2);
        // With libjsig the report shows the handler that comes after the JVM's.
        if (handler.contains("libjvm.") || entry.group(3).contains("chained to")) {
            return false;
        }
        return VITAL.contains(entry.group(1))
                || (FOR_SHUTDOWN_AND_DUMPS.contains(entry.group(1)) && !handler.startsWith("SIG_"));
    }
}
