package io.accelport.runtime;

import io.accelport.runtime.internal.driver.Holder;
import io.accelport.spi.DeviceId;
import java.util.List;

/** The description of a buffer, stream or other handle that has not been closed. Immutable. */
public final class OpenHandle {
    private final Holder holder;

    OpenHandle(Holder holder) {
        this.holder = holder;
    }

    /** Returns what it is, such as {@code buffer}, {@code stream} or {@code event}. */
    public String kind() {
        return holder.kind();
    }

    /** Returns its device. */
    public DeviceId device() {
        return holder.device();
    }

    /** Returns the size of its memory, or 0. */
    public long bytes() {
        return holder.bytes();
    }

    /** Returns the stack that made it, innermost first. It is empty without {@link Options#trackAllocationSites}. */
    public List<StackTraceElement> site() {
        return holder.site();
    }

    @Override
    public String toString() {
        return holder.toString();
    }
}
