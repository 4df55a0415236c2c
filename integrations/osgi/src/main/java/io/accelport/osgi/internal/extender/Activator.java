package io.accelport.osgi.internal.extender;

import io.accelport.runtime.Accelport;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.BundleActivator;
import org.osgi.framework.BundleContext;

/** Offers an {@link Accelport} as a service while this bundle is active. */
public final class Activator implements BundleActivator {
    private @Nullable Accelport port;
    private @Nullable Offering offering;

    @Override
    public void start(BundleContext context) {
        Accelport opened = Accelport.open(options -> {
            options.onlyGivenProviders();
            Offering.millisecondsOf(context, "accelport.successor.timeout.ms").ifPresent(options::successorTimeout);
            Offering.millisecondsOf(context, "accelport.open.timeout.ms").ifPresent(options::openTimeout);
        });
        try {
            offering = new Offering(context, opened, true);
            port = opened;
        } catch (RuntimeException e) {
            opened.close();
            throw e;
        }
    }

    @Override
    public void stop(BundleContext context) {
        try (Accelport closedLast = port;
                Offering closedFirst = offering) {
            port = null;
            offering = null;
        }
    }
}
