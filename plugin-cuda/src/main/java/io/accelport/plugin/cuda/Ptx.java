package io.accelport.plugin.cuda;

import io.accelport.plugin.support.gpu.ParameterSlot;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the declarations in PTX. */
final class Ptx {
    private static final Pattern COMMENT = Pattern.compile("\"[^\"\\n]*+\"|//[^\\n]*+|/\\*.*?\\*/", Pattern.DOTALL);
    private static final Pattern BYTES = Pattern.compile("accelport_record\\w*\\[\\d+]\\s*=\\s*\\{([\\d,\\s]++)}");
    private static final Pattern PARAMETER = Pattern.compile(
            "\\s*\\.param\\s*(?:\\.align\\s+(?<alignment>[1-9]\\d{0,3})\\s*)?"
                    + "\\.(?<type>[busf])(?<bits>8|16|32|64)\\s*(?<pointer>\\.ptr[.\\w\\s]*\\s)?[\\w$%]+\\s*(?:\\[\\s*(?<count>[1-9]\\d{0,4})\\s*])?\\s*");

    private Ptx() {}

    /** Returns the signatures that the compiler recorded, which PTX spells as lists of numbers. */
    static String recordedData(String ptx) {
        StringBuilder data = new StringBuilder();
        BYTES.matcher(ptx).results().forEach(array -> {
            for (String number : array.group(1).strip().split("\\s*,\\s*", -1)) {
                data.append((char) Integer.parseInt(number));
            }
        });
        return data.toString();
    }

    /** Lists an entry's parameters, unless one is declared in a way that is not understood here. */
    static Optional<List<ParameterSlot>> slots(String ptx, String symbol) {
        Matcher entry = Pattern.compile("\\.entry\\s+" + Pattern.quote(symbol) + "\\s*\\(([^)]*+)\\)")
                .matcher(COMMENT.matcher(ptx).replaceAll(" "));
        if (!entry.find()) {
            return Optional.empty();
        }
        List<ParameterSlot> slots = new ArrayList<>();
        int end = 0;
        for (String declaration :
                entry.group(1).isBlank() ? new String[0] : entry.group(1).split(",", -1)) {
            Matcher parameter = PARAMETER.matcher(declaration);
            if (!parameter.matches()) {
                return Optional.empty();
            }
            int element = Integer.parseInt(parameter.group("bits")) / Byte.SIZE;
            int alignment = number(parameter, "alignment", element);
            int offset = (end + alignment - 1) / alignment * alignment;
            end = offset + element * number(parameter, "count", 1);
            slots.add(new ParameterSlot(offset, end - offset, type(parameter, element)));
        }
        return Optional.of(slots);
    }

    private static int number(Matcher parameter, String group, int absent) {
        return parameter.group(group) == null ? absent : Integer.parseInt(parameter.group(group));
    }

    /** A 64-bit integer may be an address, and a half-precision number is given as its bits. */
    private static char type(Matcher parameter, int element) {
        if (parameter.group("count") != null) {
            return ParameterSlot.STRUCTURE;
        }
        if (parameter.group("pointer") != null) {
            return ParameterSlot.POINTER;
        }
        return switch (parameter.group("type")) {
            case "f" -> ParameterSlot.REAL;
            case "u", "s" -> element == Long.BYTES ? ParameterSlot.UNKNOWN : ParameterSlot.INTEGER;
            default -> ParameterSlot.UNKNOWN;
        };
    }
}
