package io.accelport.runtime;

import io.accelport.runtime.internal.driver.DriverStream;
import io.accelport.runtime.internal.driver.DriverStream.Checkout;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Who uses a buffer besides its own stream: other streams, and native code. Most buffers have one such stream at most,
 * and a model's weights have one for each request, so requests that are over are dropped as new ones come.
 */
final class BufferUsers {
    /** With more users than this, one is assumed to be busy. */
    private static final int MOST_EXAMINED = 16;

    /** Native code has the address, and may queue work that Accelport does not see. */
    volatile boolean exposed;

    private final @Nullable Checkout first;
    private final boolean firstWroteAtOnce;
    private volatile boolean firstWroteLater;
    private volatile @Nullable Map<Checkout, Access> others;
    private volatile boolean othersWrite;
    private int pruneAt = MOST_EXAMINED;

    /** Counts the open handles of a block that has been adopted. All their users share it. */
    private volatile @Nullable AtomicInteger handles;

    BufferUsers(@Nullable Checkout first, Access access) {
        this.first = first;
        this.firstWroteAtOnce = first != null && access == Access.WRITE;
    }

    private boolean firstWrites() {
        return firstWroteAtOnce || firstWroteLater;
    }

    /** Counts one more handle of the block, and returns that handle's users. */
    synchronized BufferUsers forAnotherHandle() {
        AtomicInteger count = Objects.requireNonNullElseGet(handles, () -> new AtomicInteger(1));
        count.incrementAndGet();
        BufferUsers other = new BufferUsers(null, Access.READ);
        other.handles = count;
        handles = count;
        return other;
    }

    /** Counts the end of its handle. */
    boolean wasLastHandle() {
        AtomicInteger count = handles;
        return count == null || count.decrementAndGet() == 0;
    }

    /** Tells whether a stream has been ordered for this kind of access already. */
    boolean includes(Checkout user, Access access) {
        if (user == first) {
            return access == Access.READ || firstWrites();
        }
        Map<Checkout, Access> known = others;
        Access earlier = known == null ? null : known.get(user);
        return earlier == Access.WRITE || earlier == access;
    }

    void add(Checkout user, Access access) {
        if (user != first) {
            addOther(user, access);
        } else if (access == Access.WRITE) {
            firstWroteLater = true;
        }
    }

    private synchronized void addOther(Checkout user, Access access) {
        Map<Checkout, Access> known = others;
        if (known == null) {
            known = new ConcurrentHashMap<>();
        } else if (known.size() >= pruneAt) {
            // A new map, since one that was once large stays slow to go through.
            known = new ConcurrentHashMap<>(known);
            known.keySet().removeIf(Checkout::isOver);
            pruneAt = 2 * known.size() + MOST_EXAMINED;
        }
        known.merge(user, access, (earlier, later) -> earlier == Access.WRITE ? earlier : later);
        if (access == Access.WRITE) {
            othersWrite = true;
        }
        others = known;
    }

    /** Tells whether one of the streams may have unfinished work that an access would conflict with. */
    boolean mayConflictWith(Access access) {
        if (access == Access.READ && !firstWrites() && !othersWrite) {
            return false;
        }
        Map<Checkout, Access> known = others;
        if (known != null && known.size() > 2 * MOST_EXAMINED) {
            return true;
        }
        return current().anyMatch(user -> user.driverStream().progress().isUsingOthersBuffers());
    }

    /** Returns the streams whose work on the buffer may be unfinished. */
    List<DriverStream> driverStreams() {
        return current().map(Checkout::driverStream).toList();
    }

    private Stream<Checkout> current() {
        Map<Checkout, Access> known = others;
        return Stream.concat(Stream.ofNullable(first), known == null ? Stream.empty() : known.keySet().stream())
                .filter(user -> !user.isOver());
    }
}
