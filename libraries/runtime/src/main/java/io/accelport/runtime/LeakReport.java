package io.accelport.runtime;

import io.accelport.spi.ByteSizes;
import java.util.List;
import org.slf4j.LoggerFactory;

/** The warning about handles that were still open at the close. */
final class LeakReport {
    private static final int MOST_NAMED = 20;
    private static final int MOST_FRAMES = 8;

    private LeakReport() {}

    static void log(List<OpenHandle> leaks) {
        if (!leaks.isEmpty()) {
            LoggerFactory.getLogger(Accelport.class).warn("{}", text(leaks));
        }
    }

    static String text(List<OpenHandle> leaks) {
        long bytes = leaks.stream().mapToLong(OpenHandle::bytes).sum();
        StringBuilder text = new StringBuilder(
                "Accelport was closed with " + leaks.size() + (leaks.size() == 1 ? " handle" : " handles")
                        + " still open, holding " + ByteSizes.format(bytes) + ":");
        for (OpenHandle leak : leaks.subList(0, Math.min(MOST_NAMED, leaks.size()))) {
            text.append("\n  ").append(leak);
            leak.site().stream()
                    .skip(1)
                    .limit(MOST_FRAMES)
                    .forEach(frame -> text.append("\n      at ").append(frame));
        }
        if (leaks.size() > MOST_NAMED) {
            text.append("\n  and ").append(leaks.size() - MOST_NAMED).append(" more");
        }
        if (leaks.get(0).site().isEmpty()) {
            text.append("\nTo see where each was made, set ACCELPORT_TRACK_SITES=true.");
        }
        return text.toString();
    }
}
