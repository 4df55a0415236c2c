package io.accelport.plugin.support.backend;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.accelport.spi.BackendGoneException;
import java.io.IOException;
import java.io.InputStream;
import org.jspecify.annotations.Nullable;

/**
 * Reads files from a plugin's jar. The plugin opens them itself, since its module keeps them from others.
 *
 * @since 0.2
 */
public final class PluginFiles {
    private PluginFiles() {}

    /** Reads and closes a file that holds the plugin's version. Without it the version is {@code 0}. */
    public static String version(@Nullable InputStream file) {
        try (file) {
            return file == null ? "0" : new String(file.readAllBytes(), UTF_8).strip();
        } catch (IOException unreadable) {
            return "0";
        }
    }

    /** Reads and closes a file that the plugin cannot do without. */
    public static byte[] bytes(@Nullable InputStream file, String name) {
        try (file) {
            if (file == null) {
                throw new IOException("no such entry");
            }
            return file.readAllBytes();
        } catch (IOException e) {
            throw new BackendGoneException("Cannot read " + name + " from the plugin's jar: " + e.getMessage(), e);
        }
    }
}
