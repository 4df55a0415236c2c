package io.accelport.runtime.internal.driver;

import io.accelport.spi.ByteSizes;
import io.accelport.spi.DeviceId;
import java.util.List;

/**
 * The description of a handle that a user has not closed.
 *
 * @param site where it was made; empty unless sites are tracked
 */
public record HandleDescription(String kind, DeviceId device, long bytes, List<StackTraceElement> site) {
    private static final String OWN_CLASSES = "io.accelport.runtime.";
    private static final String ALLOCATOR_CLASSES = "io.accelport.allocator.internal.cache.";
    private static final int DEEPEST_SITE = 32;

    /** Returns the stack from the frame that called the runtime. */
    static List<StackTraceElement> callerSite() {
        return callerSite(DEEPEST_SITE);
    }

    public static List<StackTraceElement> callerSite(int depth) {
        return StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE)
                .walk(frames -> frames.dropWhile(HandleDescription::isOurs)
                        .limit(depth)
                        .map(StackWalker.StackFrame::toStackTraceElement)
                        .toList());
    }

    private static boolean isOurs(StackWalker.StackFrame frame) {
        // A history's stacks are taken from inside the allocator.
        return frame.getClassName().startsWith(ALLOCATOR_CLASSES)
                || (frame.getClassName().startsWith(OWN_CLASSES)
                        && frame.getDeclaringClass().getProtectionDomain()
                                == HandleDescription.class.getProtectionDomain());
    }

    @Override
    public String toString() {
        return kind + (bytes > 0 ? " of " + ByteSizes.format(bytes) : "") + " on " + device
                + (site.isEmpty() ? "" : ", made at " + site.get(0));
    }
}
