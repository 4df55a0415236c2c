package io.accelport.plugin.support.internal.translate;

import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The record that {@code accelport_signature.h} leaves in a binary for one kernel. The compiler fills it in, so typedefs,
 * macros and conditionals cannot mislead it.
 *
 * @param types a letter for each parameter: pointer, integer, floating-point number or structure
 * @param names the parameters' names, or none if a macro hid some of them
 * @param needsSharedMemory whether the source had a {@code local} pointer parameter
 */
public record EmbeddedSignature(String types, List<String> names, boolean needsSharedMemory) {
    /** Finds a kernel's record in a binary's data, given with one character for each byte. */
    public static Optional<EmbeddedSignature> find(CharSequence data, String symbol) {
        Matcher found = Pattern.compile(
                        "accelport-signature/1 " + Pattern.quote(symbol) + " ([01]) ([^\\x00]*+)\\x00([pifs]*+);")
                .matcher(data);
        if (!found.find()) {
            return Optional.empty();
        }
        List<String> names = Arrays.stream(found.group(2).split(",", -1))
                .map(name -> PortableSource.name(name.strip()))
                .toList();
        String types = found.group(3);
        return Optional.of(new EmbeddedSignature(
                types,
                names.size() == types.length() ? names : List.of(),
                found.group(1).equals("1")));
    }
}
