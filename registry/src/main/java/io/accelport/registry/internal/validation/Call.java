package io.accelport.registry.internal.validation;

import io.accelport.spi.HostRegion;
import io.accelport.spi.kernel.KernelArguments;
import io.accelport.spi.kernel.KernelImage;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One call into a plugin. */
record Call(Method method, List<Object> arguments) {
    /** Smaller numbers are mostly sizes and counts, and larger ones addresses and handles. */
    private static final long LARGEST_DECIMAL = 1L << 32;

    static Call of(Method method, Object @Nullable [] arguments) {
        return new Call(method, arguments == null ? List.of() : Arrays.asList(arguments));
    }

    String name() {
        return method.getName();
    }

    int device() {
        return (Integer) arguments.get(0);
    }

    long number(int index) {
        return ((Number) arguments.get(index)).longValue();
    }

    HostRegion region(int index) {
        return (HostRegion) arguments.get(index);
    }

    @Override
    public String toString() {
        return arguments.stream().map(Call::show).collect(Collectors.joining(", ", name() + "(", ")"));
    }

    /** Never shows contents: a handle of bytes opens memory to whoever reads the log, and the rest is the user's. */
    static String show(@Nullable Object value) {
        if (value instanceof Long number) {
            return number >= 0 && number <= LARGEST_DECIMAL ? number.toString() : "0x" + Long.toHexString(number);
        }
        if (value instanceof byte[] bytes) {
            return bytes.length + " bytes";
        }
        if (value instanceof KernelImage image) {
            return "an image in " + image.form() + " form";
        }
        if (value instanceof KernelArguments arguments) {
            return IntStream.range(0, arguments.count())
                    .mapToObj(i -> arguments.kind(i) + " " + show(arguments.bits(i)))
                    .toList()
                    .toString();
        }
        if (value instanceof Optional<?> optional) {
            return optional.isPresent() ? "present" : "empty";
        }
        if (value instanceof Class<?> type) {
            return type.getSimpleName();
        }
        return oneLine(String.valueOf(value instanceof Map<?, ?> map ? map.keySet() : value));
    }

    static String oneLine(String text) {
        return text.replaceAll("[\\p{Cc}\\p{Zl}\\p{Zp}]+", " ");
    }
}
