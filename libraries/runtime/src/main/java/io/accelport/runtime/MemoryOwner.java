package io.accelport.runtime;

import io.accelport.runtime.internal.driver.DriverStream;
import java.util.List;

/** The owner of memory that a buffer only uses. */
interface MemoryOwner {
    /** Takes the memory back from a closed buffer. Work queued on the driver streams so far may still use it. */
    void endAfter(List<DriverStream> driverStreams);
}
