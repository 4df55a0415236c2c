package io.accelport.spi.kernel;

import io.accelport.spi.BadArgumentException;
import io.accelport.spi.kernel.KernelArguments.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads OpenCL C's built-in types and parameter lists. */
final class ParameterDeclarations {
    private static final Pattern COMMENT = Pattern.compile("//[^\\n]*|/\\*.*?\\*/", Pattern.DOTALL);
    private static final Pattern LOCAL = Pattern.compile("\\b(__)?local\\b");
    private static final Pattern QUALIFIER =
            Pattern.compile("\\b(__)?(global|constant|private|const|volatile|restrict)(__)?\\b");
    private static final Pattern DECLARATION = Pattern.compile("(.*[ *])([A-Za-z_]\\w*) ?(\\[\\w*])?");
    private static final Pattern NUMBER = Pattern.compile("(?:unsigned |signed |u(?=[csil]))?([a-z ]+)(2|3|4|8|16)?");
    private static final Map<String, Kind> KINDS = Map.ofEntries(
            Map.entry("char", Kind.INT8),
            Map.entry("byte", Kind.INT8),
            Map.entry("short", Kind.INT16),
            Map.entry("short int", Kind.INT16),
            Map.entry("half", Kind.INT16),
            Map.entry("int", Kind.INT32),
            Map.entry("unsigned", Kind.INT32),
            Map.entry("long", Kind.INT64),
            Map.entry("long int", Kind.INT64),
            Map.entry("float", Kind.FLOAT32),
            Map.entry("double", Kind.FLOAT64));

    private ParameterDeclarations() {}

    static List<KernelParameter> parse(String declarations) {
        String text = COMMENT.matcher(declarations).replaceAll(" ").strip();
        if (text.isEmpty() || text.equals("void")) {
            return List.of();
        }
        List<KernelParameter> parameters = new ArrayList<>();
        for (String declaration : text.split(",", -1)) {
            if (declaration.strip().equals("ACCELPORT_ASSERT_PARAMETERS")) {
                parameters.add(KernelParameter.of("accelport_failures", Kind.ADDRESS));
                parameters.add(KernelParameter.of("accelport_launch", Kind.INT32));
            } else if (!LOCAL.matcher(declaration).find()) {
                parameters.add(parseOne(declaration.strip()));
            }
        }
        return List.copyOf(parameters);
    }

    private static KernelParameter parseOne(String declaration) {
        Matcher parts = DECLARATION.matcher(withoutQualifiers(declaration));
        if (!parts.matches()) {
            throw new BadArgumentException(
                    "The parameter '" + declaration + "' needs a type and a name, as in 'float *x' or 'int n'.");
        }
        String name = parts.group(2);
        String type = parts.group(1).strip() + (parts.group(3) == null ? "" : "*");
        return ofType(name, type)
                .or(() -> type.startsWith("struct ")
                        ? Optional.of(KernelParameter.of(name, Kind.STRUCTURE).withTypeName(type))
                        : Optional.empty())
                .orElseThrow(() -> new BadArgumentException("The parameter '" + declaration
                        + "' has a type that is not known. Use a pointer, char, short, int, long, half, float, double,"
                        + " a vector of those, or 'struct NAME'."));
    }

    static Optional<KernelParameter> ofType(String name, String typeName) {
        String type = withoutQualifiers(typeName).replace(" *", "*");
        if (type.endsWith("*")) {
            return Optional.of(KernelParameter.of(name, Kind.ADDRESS).withTypeName(type));
        }
        Matcher number = NUMBER.matcher(type);
        Kind kind = number.matches() ? KINDS.get(number.group(1)) : null;
        if (kind == null) {
            return Optional.empty();
        }
        if (number.group(2) == null) {
            return Optional.of(KernelParameter.of(name, kind).withTypeName(type));
        }
        int lanes = Integer.parseInt(number.group(2));
        int size = kind.bytes() * (lanes == 3 ? 4 : lanes);
        return Optional.of(KernelParameter.ofStructure(name, size, size).withTypeName(type));
    }

    private static String withoutQualifiers(String text) {
        return QUALIFIER.matcher(text).replaceAll(" ").replaceAll("\\s+", " ").strip();
    }
}
