package io.accelport.runtime;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What computes a device's matrix products of one element type, from {@link Device#gemmImplementation}.
 *
 * @since 0.2
 */
public final class GemmImplementation {
    private final String name;
    private final @Nullable String reason;

    GemmImplementation(String name, @Nullable String reason) {
        this.name = name;
        this.reason = reason;
    }

    /** Returns the library's name and version, or else {@code portable kernel} or {@code Java kernel}. */
    public String name() {
        return name;
    }

    /** Tells whether it is a BLAS library, and not one of Accelport's own kernels. */
    public boolean isLibrary() {
        return reason == null;
    }

    /** For a kernel, says in sentences why no library serves, and what to install if that would help. */
    public Optional<String> reason() {
        return Optional.ofNullable(reason);
    }

    @Override
    public String toString() {
        return name;
    }
}
