package io.accelport.spi;

import java.util.Collections;
import java.util.EnumMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Facts about a device that do not change while it is open. A typed fact is absent if the plugin does not report it, or
 * the device has no such limit. Immutable.
 */
public final class DeviceProperties {
    private enum Fact {
        KIND,
        ARCHITECTURE,
        COMPUTE_UNITS,
        MAX_BLOCK_THREADS,
        MAX_SHARED_BYTES,
        MAX_ALLOCATION_BYTES,
        FP16,
        FP64
    }

    private final String name;
    private final long totalBytes;
    private final Map<String, String> attributes;
    private final Map<Fact, Object> facts;

    private DeviceProperties(String name, long totalBytes, Map<String, String> attributes, Map<Fact, Object> facts) {
        this.name = name;
        this.totalBytes = totalBytes;
        this.attributes = attributes;
        this.facts = facts;
    }

    /** Describes a device by its product name and the size of its memory. */
    public static DeviceProperties of(String name, long totalBytes) {
        return new DeviceProperties(Objects.requireNonNull(name, "name"), totalBytes, Map.of(), Map.of());
    }

    /** Returns a copy with one more of the vendor's own facts, such as a bus address. */
    public DeviceProperties withAttribute(String key, String value) {
        Map<String, String> more = new TreeMap<>(attributes);
        more.put(key, Objects.requireNonNull(value, "value"));
        return new DeviceProperties(name, totalBytes, Collections.unmodifiableMap(more), facts);
    }

    /**
     * Returns a copy with {@link #kind} set.
     *
     * @since 0.2
     */
    public DeviceProperties withKind(DeviceKind kind) {
        return with(Fact.KIND, Objects.requireNonNull(kind, "kind"));
    }

    /**
     * Returns a copy with {@link #architecture} set. A blank name stands for unknown.
     *
     * @since 0.2
     */
    public DeviceProperties withArchitecture(String name) {
        return with(Fact.ARCHITECTURE, name.isBlank() ? null : name.strip());
    }

    /**
     * Returns a copy with {@link #computeUnits} set. Zero stands for unknown.
     *
     * @since 0.2
     */
    public DeviceProperties withComputeUnits(int count) {
        return with(Fact.COMPUTE_UNITS, count > 0 ? count : null);
    }

    /**
     * Returns a copy with {@link #maxBlockThreads} set. Zero stands for unknown.
     *
     * @since 0.2
     */
    public DeviceProperties withMaxBlockThreads(int count) {
        return with(Fact.MAX_BLOCK_THREADS, count > 0 ? count : null);
    }

    /**
     * Returns a copy with {@link #maxSharedBytes} set. Zero stands for unknown.
     *
     * @since 0.2
     */
    public DeviceProperties withMaxSharedBytes(int bytes) {
        return with(Fact.MAX_SHARED_BYTES, bytes > 0 ? bytes : null);
    }

    /**
     * Returns a copy with {@link #maxAllocationBytes} set. Zero stands for unknown.
     *
     * @since 0.2
     */
    public DeviceProperties withMaxAllocationBytes(long bytes) {
        return with(Fact.MAX_ALLOCATION_BYTES, bytes > 0 ? bytes : null);
    }

    /**
     * Returns a copy with {@link #fp16} set.
     *
     * @since 0.2
     */
    public DeviceProperties withFp16(boolean supported) {
        return with(Fact.FP16, supported);
    }

    /**
     * Returns a copy with {@link #fp64} set.
     *
     * @since 0.2
     */
    public DeviceProperties withFp64(boolean supported) {
        return with(Fact.FP64, supported);
    }

    private DeviceProperties with(Fact fact, @Nullable Object value) {
        Map<Fact, Object> changed = new EnumMap<>(Fact.class);
        changed.putAll(facts);
        if (value == null) {
            changed.remove(fact);
        } else {
            changed.put(fact, value);
        }
        return new DeviceProperties(name, totalBytes, attributes, changed);
    }

    /** Returns the product name. */
    public String name() {
        return name;
    }

    /** Returns the size of the device's memory. */
    public long totalBytes() {
        return totalBytes;
    }

    /**
     * Returns the kind of processor.
     *
     * @since 0.2
     */
    public Optional<DeviceKind> kind() {
        return Optional.ofNullable((DeviceKind) facts.get(Fact.KIND));
    }

    /**
     * Returns the name that compilers give the instruction set, such as {@code sm_90} or {@code gfx942}.
     *
     * @since 0.2
     */
    public Optional<String> architecture() {
        return Optional.ofNullable((String) facts.get(Fact.ARCHITECTURE));
    }

    /**
     * Returns the number of multiprocessors or cores that run blocks.
     *
     * @since 0.2
     */
    public OptionalInt computeUnits() {
        return facts.get(Fact.COMPUTE_UNITS) instanceof Integer value ? OptionalInt.of(value) : OptionalInt.empty();
    }

    /**
     * Returns the most threads that a block can have.
     *
     * @since 0.2
     */
    public OptionalInt maxBlockThreads() {
        return facts.get(Fact.MAX_BLOCK_THREADS) instanceof Integer value ? OptionalInt.of(value) : OptionalInt.empty();
    }

    /**
     * Returns the most shared memory, static and dynamic together, that a block can have.
     *
     * @since 0.2
     */
    public OptionalInt maxSharedBytes() {
        return facts.get(Fact.MAX_SHARED_BYTES) instanceof Integer value ? OptionalInt.of(value) : OptionalInt.empty();
    }

    /**
     * Returns the size of the largest allocation that the driver makes.
     *
     * @since 0.2
     */
    public OptionalLong maxAllocationBytes() {
        return facts.get(Fact.MAX_ALLOCATION_BYTES) instanceof Long value
                ? OptionalLong.of(value)
                : OptionalLong.empty();
    }

    /**
     * Tells whether kernels can compute in half precision.
     *
     * @since 0.2
     */
    public Optional<Boolean> fp16() {
        return Optional.ofNullable((Boolean) facts.get(Fact.FP16));
    }

    /**
     * Tells whether kernels can compute in double precision.
     *
     * @since 0.2
     */
    public Optional<Boolean> fp64() {
        return Optional.ofNullable((Boolean) facts.get(Fact.FP64));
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
                && attributes.equals(that.attributes)
                && facts.equals(that.facts);
    }

    @Override
    public int hashCode() {
        return Objects.hash(name, totalBytes, attributes, facts);
    }

    @Override
    public String toString() {
        return name + ", " + ByteSizes.format(totalBytes);
    }
}
