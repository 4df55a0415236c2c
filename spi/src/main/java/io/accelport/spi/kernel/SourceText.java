package io.accelport.spi.kernel;

import io.accelport.spi.BadArgumentException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;

/** Source text, and what is put before it for the compiler. An empty file name leaves the naming to the plugin. */
record SourceText(String text, String options, String fileName, Map<String, String> constants) {
    static final String DEFAULT_FILE_NAME = "kernel.cl";

    private static final Pattern IDENTIFIER = Pattern.compile("[A-Za-z_][A-Za-z0-9_]*");
    private static final Pattern NOT_ONE_LINE = Pattern.compile("[\\r\\n\\x00]|/\\*|(\\\\|\\?\\?/)\\s*$");

    SourceText {
        Objects.requireNonNull(text, "source");
        Objects.requireNonNull(options, "buildOptions");
    }

    SourceText withFileName(String name) {
        return new SourceText(text, options, name, constants);
    }

    SourceText withConstant(String name, String value) {
        Map<String, String> more = new LinkedHashMap<>(constants);
        more.put(name, value);
        return new SourceText(text, options, fileName, more);
    }

    static void checkConstant(String name, String value) {
        if (!IDENTIFIER.matcher(name).matches()) {
            throw new BadArgumentException("The name of a constant must be a C identifier, but it is '" + name + "'.");
        }
        if (NOT_ONE_LINE.matcher(value).find()) {
            throw new BadArgumentException("The value of the constant " + name + " must be one line, with no comment.");
        }
    }

    String fileNameOrDefault() {
        return fileName.isEmpty() ? DEFAULT_FILE_NAME : fileName;
    }

    String forCompiler() {
        if (fileName.isEmpty() && constants.isEmpty()) {
            return text;
        }
        StringBuilder whole = new StringBuilder();
        constants.forEach((name, value) -> whole.append("#define " + name + " " + value + "\n"));
        String quoted = fileNameOrDefault()
                .replaceAll("\\p{Cntrl}", " ")
                .replace("\\", "\\\\")
                .replace("\"", "\\\"");
        // A compiler skips a byte order mark only at the very start.
        return whole + "#line 1 \"" + quoted + "\"\n" + (text.startsWith("\uFEFF") ? text.substring(1) : text);
    }

    /** The most negative number has no literal in C, where the sign is an operator. */
    static String integerLiteral(long value, long smallest, String suffix) {
        if (value == smallest) {
            return "(" + (value + 1) + suffix + " - 1)";
        }
        return value < 0 ? "(" + value + suffix + ")" : value + suffix;
    }

    static String realLiteral(double value, String digits) {
        if (Double.isNaN(value)) {
            return "NAN";
        }
        if (Double.isInfinite(value)) {
            return value > 0 ? "INFINITY" : "(-INFINITY)";
        }
        return digits.startsWith("-") ? "(" + digits + ")" : digits;
    }
}
