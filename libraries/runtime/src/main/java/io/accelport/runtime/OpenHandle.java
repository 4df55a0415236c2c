package io.accelport.runtime;

import io.accelport.runtime.internal.driver.HandleDescription;
import io.accelport.spi.DeviceId;
import java.util.List;

/** The description of a buffer, stream or other handle that has not been closed. Immutable. */
public final class OpenHandle {
    private final HandleDescription description;

    OpenHandle(HandleDescription description) {
        this.description = description;
    }

    /** Returns what it is, such as {@code buffer}, {@code stream} or {@code event}. */
    public String kind() {
        return description.kind();
    }

    /** Returns its device. */
    public DeviceId device() {
        return description.device();
    }

    /** Returns the size of its memory, or 0. */
    public long bytes() {
        return description.bytes();
    }

    /** Returns the stack that made it, innermost first. It is empty without {@link Options#trackAllocationSites}. */
    public List<StackTraceElement> site() {
        return description.site();
    }

    @Override
    public String toString() {
        return description.toString();
    }
}
