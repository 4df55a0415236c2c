package io.accelport.spi;

import java.util.Collections;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Facts about a device that do not change while it is open. Immutable. */
public final class DeviceProperties {
    private final String name;
    private final long totalBytes;
    private final Map<String, String> attributes;

    private DeviceProperties(String name, long totalBytes, Map<String, String> attributes) {
        this.name = name;
        this.totalBytes = totalBytes;
        this.attributes = attributes;
    }

    /** Describes a device by its product name and the size of its memory. */
    public static DeviceProperties of(String name, long totalBytes) {
        return new DeviceProperties(Objects.requireNonNull(name, "name"), totalBytes, Map.of());
    }

    /** Returns a copy with one more of the vendor's own facts, such as an architecture. */
    public DeviceProperties withAttribute(String key, String value) {
        Map<String, String> more = new TreeMap<>(attributes);
        more.put(key, Objects.requireNonNull(value, "value"));
        return new DeviceProperties(name, totalBytes, Collections.unmodifiableMap(more));
    }

    /** Returns the product name. */
    public String name() {
        return name;
    }

    /** Returns the size of the device's memory. */
    public long totalBytes() {
        return totalBytes;
    }

    /** Returns the vendor's own facts, sorted by key. */
    public Map<String, String> attributes() {
        return attributes;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof DeviceProperties that
                && name.equals(that.name)
                && totalBytes == that.totalBytes
                && attributes.equals(that.attributes);
    }

    @Override
    public int hashCode() {
        return Objects.hash(name, totalBytes, attributes);
    }

    @Override
    public String toString() {
        return name + ", " + ByteSizes.format(totalBytes);
    }
}
