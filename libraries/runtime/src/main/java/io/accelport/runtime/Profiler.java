package io.accelport.runtime;

import io.accelport.runtime.internal.driver.DeviceContext;
import io.accelport.spi.AccelportException;
import io.accelport.spi.BackendInfo;
import io.accelport.spi.BackendUnavailableException;
import io.accelport.spi.ProfilerRanges;
import io.accelport.spi.internal.Printable;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A device's way to the vendor's profiler. It remembers that a plugin has none, so that a range then costs no call. */
final class Profiler {
    private static final Logger LOG = LoggerFactory.getLogger(Profiler.class);

    private final DeviceContext context;

    /** The plugin that takes no ranges. A successor is asked again. */
    private volatile @Nullable BackendInfo without;

    private Profiler(DeviceContext context) {
        this.context = context;
    }

    static Profiler of(DeviceContext context) {
        return context.part(Profiler.class, Profiler::new);
    }

    /** Starts a range and returns what ends it, or null if there is no profiler. */
    @Nullable
    Runnable start(String name) {
        BackendInfo plugin = context.backendResources().gate().info();
        if (plugin.equals(without)) {
            return null;
        }
        String choice = OptionChoice.of(context, "profiler_ranges", "auto", "required", "off");
        boolean required = choice.equals("required");
        if (required || (choice.equals("auto") && context.driver().supports(ProfilerRanges.class))) {
            try {
                long range = context.driver()
                        .ask(backend -> backend.require(ProfilerRanges.class).startRange(Printable.line(name)));
                return () -> end(range);
            } catch (AccelportException e) {
                if (required) {
                    throw e;
                } else if (e instanceof BackendUnavailableException) {
                    LOG.debug("Named ranges go to no profiler: {}", e.getMessage());
                } else {
                    LOG.warn("Named ranges go to no profiler: {}", e.getMessage());
                }
            }
        }
        without = plugin;
        return null;
    }

    private void end(long range) {
        try {
            context.driver().ask(backend -> {
                backend.capability(ProfilerRanges.class).ifPresent(ranges -> ranges.endRange(range));
                return true;
            });
        } catch (AccelportException e) {
            LOG.debug("A named range stays open in the profiler: {}", e.getMessage());
        }
    }
}
