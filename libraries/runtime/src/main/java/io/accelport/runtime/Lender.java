package io.accelport.runtime;

import io.accelport.runtime.internal.driver.Lane;
import java.util.List;

/** The owner of memory that a buffer only uses. */
interface Lender {
    /** Takes the memory back from a closed buffer. Work queued on the lanes so far may still use it. */
    void endAfter(List<Lane> lanes);
}
