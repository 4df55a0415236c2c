package io.accelport.transport;

import io.accelport.spi.DeviceId;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Says on which device the tensors of another arrive. A device that it does not map keeps its id. Immutable. */
public final class DeviceMap {
    private static final DeviceMap IDENTITY = new DeviceMap(Map.of(), null);

    /** By the id's text, so that looking up a peer's device adds no type to this process. */
    private final Map<String, DeviceId> targets;

    private final @Nullable DeviceId otherwise;

    private DeviceMap(Map<String, DeviceId> targets, @Nullable DeviceId otherwise) {
        this.targets = targets;
        this.otherwise = otherwise;
    }

    /** Returns the map that changes nothing. */
    public static DeviceMap identity() {
        return IDENTITY;
    }

    /** Returns the map with one entry, as in {@code of("cuda:0", "npu:1")}. */
    public static DeviceMap of(String from, String to) {
        return IDENTITY.with(from, to);
    }

    /** Returns the map that sends every device to one. */
    public static DeviceMap allTo(String to) {
        return IDENTITY.otherwise(to);
    }

    /** Returns this map with one more entry, in place of any for the same device. */
    public DeviceMap with(String from, String to) {
        Map<String, DeviceId> more = new HashMap<>(targets);
        more.put(DeviceId.parse(from).toString(), DeviceId.parse(to));
        return new DeviceMap(Map.copyOf(more), otherwise);
    }

    /** Returns this map with a target for every device that has no entry, even of a type that is unknown here. */
    public DeviceMap otherwise(String to) {
        return new DeviceMap(targets, DeviceId.parse(to));
    }

    /** Returns where a device is mapped to, if it is. */
    public Optional<DeviceId> targetOf(String type, int ordinal) {
        DeviceId target = targets.get(type + ":" + ordinal);
        return Optional.ofNullable(target != null ? target : otherwise);
    }

    @Override
    public String toString() {
        return targets + (otherwise == null ? "" : ", otherwise " + otherwise);
    }
}
