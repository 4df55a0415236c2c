package io.accelport.spi;

import io.accelport.spi.internal.Printable;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Who a provider is. Among providers of one type the highest rank wins, then the highest version. Immutable. */
public final class BackendInfo {
    private final int spiVersion;
    private final DeviceType type;
    private final String name;
    private final String version;
    private final int rank;
    private final boolean onlyOnRequest;

    private BackendInfo(Builder builder) {
        spiVersion = builder.spiVersion;
        type = builder.type;
        name = builder.name;
        version = builder.version;
        rank = builder.rank;
        onlyOnRequest = builder.onlyOnRequest;
    }

    /**
     * Starts a description.
     *
     * @param spiVersion always {@link BackendProvider#SPI_VERSION}
     * @param type the {@link DeviceType}'s name
     */
    public static Builder builder(int spiVersion, String type) {
        return new Builder(spiVersion, DeviceType.of(type));
    }

    /** Returns the SPI version that the plugin was compiled against. */
    public int spiVersion() {
        return spiVersion;
    }

    /** Returns the type of the provider's devices. */
    public DeviceType type() {
        return type;
    }

    /** Returns the name that people see. */
    public String name() {
        return name;
    }

    /** Returns the plugin's version. */
    public String version() {
        return version;
    }

    /** Returns the rank, which also orders the types when a framework asks for the preferred device. */
    public int rank() {
        return rank;
    }

    /** Tells whether the provider is used only when its type is asked for by name. */
    public boolean onlyOnRequest() {
        return onlyOnRequest;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof BackendInfo that
                && spiVersion == that.spiVersion
                && type == that.type
                && name.equals(that.name)
                && version.equals(that.version)
                && rank == that.rank
                && onlyOnRequest == that.onlyOnRequest;
    }

    @Override
    public int hashCode() {
        return Objects.hash(spiVersion, type, name, version, rank, onlyOnRequest);
    }

    @Override
    public String toString() {
        return Printable.line(name + " " + version) + " (" + type + ")";
    }

    /** Collects the parts of a {@link BackendInfo}. */
    public static final class Builder {
        private final int spiVersion;
        private final DeviceType type;
        private String name;
        private String version = "0";
        private int rank;
        private boolean onlyOnRequest;

        private Builder(int spiVersion, DeviceType type) {
            this.spiVersion = spiVersion;
            this.type = type;
            this.name = type.name();
        }

        /** Sets the name that people see; the type's name by default. */
        public Builder name(String name) {
            this.name = Objects.requireNonNull(name, "name");
            return this;
        }

        /** Sets the version, such as {@code 1.10.2} or {@code 2.0-rc1}. Numbers in it are compared as numbers. */
        public Builder version(String version) {
            this.version = Objects.requireNonNull(version, "version");
            return this;
        }

        /** Sets the rank; 0 by default. The host backend has a negative one, so any accelerator is preferred to it. */
        public Builder rank(int rank) {
            this.rank = rank;
            return this;
        }

        /** Keeps the provider from being picked unless its type is asked for, as befits a simulator. */
        public Builder onlyOnRequest() {
            this.onlyOnRequest = true;
            return this;
        }

        /** Returns the description. */
        public BackendInfo build() {
            return new BackendInfo(this);
        }
    }
}
