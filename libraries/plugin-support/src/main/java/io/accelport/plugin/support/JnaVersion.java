package io.accelport.plugin.support;

import com.sun.jna.Native;
import io.accelport.spi.BackendUnavailableException;
import java.security.CodeSource;
import java.util.Objects;

/** An application's own JNA may be older than the one that this module was built with. */
final class JnaVersion {
    private JnaVersion() {}

    /** Looks for the newest class that {@link JnaLinker} needs, since a repackaged JNA does not tell its version. */
    static void requireRecent() {
        Class<?> jna = Native.class;
        try {
            Class.forName("com.sun.jna.SymbolProvider", false, jna.getClassLoader());
        } catch (ClassNotFoundException tooOld) {
            String version = Objects.requireNonNullElse(jna.getPackage().getImplementationVersion(), "an older one");
            CodeSource source = jna.getProtectionDomain().getCodeSource();
            throw new BackendUnavailableException("Native drivers need JNA 5.13.0 or later, but this application has "
                    + version + (source == null ? "" : " in " + source.getLocation())
                    + ". Upgrade net.java.dev.jna:jna, or use the foreign-function API of Java 22 or later.");
        }
    }
}
