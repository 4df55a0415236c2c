package io.accelport.cli.replay;

import io.accelport.cli.replay.recording.VendorRules;
import io.accelport.cli.terminal.Text;
import io.accelport.spi.ByteSizes;
import java.math.BigDecimal;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Reads the options' values as people type them, and refuses a spelling that could mean two things. */
final class Quantities {
    private static final Pattern QUANTITY =
            Pattern.compile("\\+?([\\d.,_' ]{0,40}\\d\\.?)(e[+-]?\\d{1,2})? ?([a-z%]*)");
    private static final Pattern PLAIN = Pattern.compile("\\d*\\.?\\d*");
    private static final Pattern GROUPED = Pattern.compile("[1-9]\\d{0,2}([,_' ])\\d{3}(\\1\\d{3})*(\\.\\d+)?");
    private static final Pattern GROUPED_BY_DOTS = Pattern.compile("[1-9]\\d{0,2}(\\.\\d{3}){2,}");
    private static final Pattern DECIMAL_COMMA = Pattern.compile("\\d+,\\d+");
    private static final Pattern ONE_COMMA_GROUP = Pattern.compile("[1-9]\\d{0,2},\\d{3}");
    private static final Pattern SIZE_UNIT = Pattern.compile("([kmgt])(i?)(b?)");

    private Quantities() {}

    private record Quantity(BigDecimal number, String unit) {
        static Quantity parse(String text, String expected) {
            Matcher parts =
                    QUANTITY.matcher(text.replaceAll("\\h+", " ").strip().toLowerCase(Locale.ROOT));
            if (!parts.matches()) {
                throw refusal(text, expected);
            }
            String digits = parts.group(1);
            String unit = parts.group(3);
            if (ONE_COMMA_GROUP.matcher(digits).matches() && !unit.isEmpty()) {
                throw new TypeConversionException(Text.quote(text) + " is ambiguous; write " + digits.replace(",", "")
                        + " or " + digits.replace(',', '.'));
            } else if (GROUPED.matcher(digits).matches()) {
                digits = digits.replaceAll("[,_' ]", "");
            } else if (GROUPED_BY_DOTS.matcher(digits).matches()) {
                digits = digits.replace(".", "");
            } else if (DECIMAL_COMMA.matcher(digits).matches()) {
                digits = digits.replace(',', '.');
            } else if (!PLAIN.matcher(digits).matches()) {
                throw refusal(text, expected);
            }
            return new Quantity(new BigDecimal(parts.group(2) == null ? digits : digits + parts.group(2)), unit);
        }

        boolean isWhole() {
            return number.stripTrailingZeros().scale() <= 0;
        }
    }

    /** Bytes. {@code GiB} and a bare {@code G} are powers of 1024, and {@code GB} is a power of 1000. */
    static final class Capacity implements ITypeConverter<Long> {
        static final long LARGEST = 64L << 40;
        private static final String EXPECTED = "a size such as 80GiB, 24GB, 8e9 or 85899345920";

        @Override
        public Long convert(String text) {
            Quantity size = Quantity.parse(text, EXPECTED);
            BigDecimal bytes = size.number();
            Matcher unit = SIZE_UNIT.matcher(size.unit());
            if (unit.matches()) {
                boolean decimal = unit.group(2).isEmpty() && !unit.group(3).isEmpty();
                bytes = bytes.multiply(
                        BigDecimal.valueOf(decimal ? 1000 : 1024).pow("kmgt".indexOf(unit.group(1)) + 1));
            } else if (!size.unit().matches("|b|bytes?") || !size.isWhole()) {
                throw refusal(text, EXPECTED);
            }
            if (!isBetween(bytes, 1, LARGEST)) {
                throw refusal(text, "above 0 and at most " + ByteSizes.format(LARGEST));
            }
            return bytes.longValue();
        }
    }

    /** From 0 to 1, or a percentage. */
    static final class Fraction implements ITypeConverter<Double> {
        private static final String EXPECTED = "a fraction from 0 to 1, such as 0.8 or 80%";

        @Override
        public Double convert(String text) {
            Quantity quantity = Quantity.parse(text, EXPECTED);
            BigDecimal fraction =
                    quantity.number().movePointLeft(quantity.unit().equals("%") ? 2 : 0);
            if (!quantity.unit().matches("%?") || !isBetween(fraction, 0, 1)) {
                throw refusal(text, EXPECTED);
            }
            return fraction.doubleValue();
        }
    }

    /** A number of passes. */
    static final class Passes implements ITypeConverter<Integer> {
        @Override
        public Integer convert(String text) {
            return count(text, 1, 100_000);
        }
    }

    /** A number of history entries. */
    static final class Entries implements ITypeConverter<Integer> {
        @Override
        public Integer convert(String text) {
            return count(text, 1, 20_000_000);
        }
    }

    /** A device's ordinal, also as in {@code cuda:1}. */
    static final class Device implements ITypeConverter<Integer> {
        @Override
        public Integer convert(String text) {
            return count(text.replaceFirst("^\\p{Alpha}+:", ""), 0, 65_535);
        }
    }

    /** A vendor's rules, by the name of its backend, its chip or its build of PyTorch. */
    static final class Rules implements ITypeConverter<VendorRules> {
        @Override
        public VendorRules convert(String text) {
            return switch (text.strip().toLowerCase(Locale.ROOT).replace('_', '-')) {
                case "cuda", "hip", "rocm", "nvidia", "amd", "pytorch" -> VendorRules.CUDA;
                case "npu", "ascend", "torch-npu" -> VendorRules.NPU;
                case "npu-unaligned" -> VendorRules.NPU_UNALIGNED;
                default -> throw refusal(text, "cuda, npu or npu-unaligned");
            };
        }
    }

    private static int count(String text, int least, int most) {
        String expected = "a whole number from " + least + " to " + Text.count(most);
        Quantity count = Quantity.parse(text, expected);
        // "1.000" is one in some countries and a thousand in others.
        boolean ambiguous = text.strip().matches("\\d+\\.000");
        if (ambiguous || !count.unit().isEmpty() || !count.isWhole() || !isBetween(count.number(), least, most)) {
            throw refusal(text, expected);
        }
        return count.number().intValue();
    }

    private static boolean isBetween(BigDecimal number, long least, long most) {
        return number.compareTo(BigDecimal.valueOf(least)) >= 0 && number.compareTo(BigDecimal.valueOf(most)) <= 0;
    }

    private static TypeConversionException refusal(String text, String expected) {
        return new TypeConversionException(Text.quote(text) + " is not " + expected);
    }
}
