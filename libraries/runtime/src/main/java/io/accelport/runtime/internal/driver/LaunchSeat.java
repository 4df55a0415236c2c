package io.accelport.runtime.internal.driver;

import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;
import org.jspecify.annotations.Nullable;

/**
 * A stream's place for one launch, which holds the stream, the module and the stream's own buffers with two atomic steps
 * in all, where counting takes two for each.
 *
 * <p>A launch takes the seat and then checks that its handles are open. Whoever is about to dispose of a closed handle then
 * looks at the seat. So either the launch sees the close, or the disposal is left to the launch.
 */
public final class LaunchSeat {
    private static final AtomicReferenceFieldUpdater<LaunchSeat, Occupant> OCCUPANT =
            AtomicReferenceFieldUpdater.newUpdater(LaunchSeat.class, Occupant.class, "occupant");

    private volatile @Nullable Occupant occupant;

    LaunchSeat() {}

    /** A launch. What it uses must not change while it has the seat. */
    public interface Occupant {
        /** Any thread may ask. Once the launch has left, any answer will do. */
        boolean uses(Object handle);
    }

    private record WithDisposal(Occupant launch, Runnable disposal) implements Occupant {
        @Override
        public boolean uses(Object handle) {
            return launch.uses(handle);
        }
    }

    /** Fails if another launch has the seat. */
    public boolean take(Occupant launch) {
        return OCCUPANT.compareAndSet(this, null, launch);
    }

    /** Frees the seat, and runs the disposals that were left to the launch. */
    public void leave() {
        dispose(OCCUPANT.getAndSet(this, null));
    }

    private static void dispose(@Nullable Occupant left) {
        if (left instanceof WithDisposal last) {
            try {
                dispose(last.launch());
            } finally {
                last.disposal().run();
            }
        }
    }

    public boolean isTaken() {
        return occupant != null;
    }

    /** Leaves a closed handle's disposal to the launch that uses it, and tells whether there is one. */
    public boolean defer(Object handle, Runnable disposal) {
        for (Occupant seen = occupant; seen != null && seen.uses(handle); seen = occupant) {
            if (OCCUPANT.compareAndSet(this, seen, new WithDisposal(seen, disposal))) {
                return true;
            }
        }
        return false;
    }
}
