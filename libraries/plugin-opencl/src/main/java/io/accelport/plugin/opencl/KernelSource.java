package io.accelport.plugin.opencl;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.accelport.plugin.support.backend.PluginFiles;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Prepares a user's source for the driver, which cannot see a header inside a jar. */
final class KernelSource {
    private static final Pattern INCLUDE =
            Pattern.compile("^[ \\t]*#[ \\t]*include[ \\t]*[\"<]accelport_assert\\.h[\">]", Pattern.MULTILINE);

    private final String header = resource("accelport_assert.h");

    static String resource(String name) {
        return new String(PluginFiles.bytes(KernelSource.class.getResourceAsStream(name), name), UTF_8);
    }

    /**
     * Puts the header, if it is asked for, before the source and not in the directive's place. Then no line moves, even
     * where the directive is in a comment or under an {@code #if}.
     */
    String prepare(String source) {
        String text = source.startsWith("\uFEFF") ? source.substring(1) : source;
        Matcher directive = INCLUDE.matcher(text);
        String before = directive.find() ? "#line 1 \"accelport_assert.h\"\n" + header + "\n" : "";
        return before + "#line 1 \"kernel.cl\"\n" + directive.replaceAll("");
    }
}
