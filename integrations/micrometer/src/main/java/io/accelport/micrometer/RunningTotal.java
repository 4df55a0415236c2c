package io.accelport.micrometer;

import io.accelport.runtime.DeviceMonitor;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;

/** One count of one device that never goes down, though a swap or a reset starts the allocator's own from 0. */
final class RunningTotal {
    private final Supplier<List<DeviceMonitor>> liveMonitors;
    private final ToLongFunction<DeviceMonitor> count;
    private final Map<DeviceMonitor, Long> lastSeen = new HashMap<>();
    private long total;

    RunningTotal(Supplier<List<DeviceMonitor>> liveMonitors, ToLongFunction<DeviceMonitor> count) {
        this.liveMonitors = liveMonitors;
        this.count = count;
    }

    /** Returns the total. A backend that has closed is read once more, and then forgotten. */
    synchronized long update() {
        List<DeviceMonitor> live = liveMonitors.get();
        live.forEach(monitor -> lastSeen.putIfAbsent(monitor, 0L));
        for (Map.Entry<DeviceMonitor, Long> seen : lastSeen.entrySet()) {
            long now = count.applyAsLong(seen.getKey());
            long before = seen.setValue(now);
            total += now >= before ? now - before : now;
        }
        lastSeen.keySet().retainAll(live);
        return total;
    }
}
