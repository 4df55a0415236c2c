package io.accelport.vendortests;

import static org.assertj.core.api.Assertions.assertThat;

import io.accelport.doubles.HeaderProbe;
import io.accelport.plugin.support.ByValue;
import io.accelport.plugin.support.DriverLibrary;
import io.accelport.plugin.support.Symbol;
import io.accelport.plugin.support.gpu.GpuGraphs.KernelNode;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Parameter;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Checks what a plugin declares against a vendor's real header or library. */
public final class Declarations {
    private Declarations() {}

    /**
     * Fails unless every numeric constant of the classes is what its C expression gives.
     *
     * @param table one constant a line: its name, then the expression
     */
    public static void assertConstants(HeaderProbe header, String table, Class<?>... owners) {
        Map<String, String> expressions = new TreeMap<>();
        table.lines().map(line -> line.split(" +", 2)).forEach(words -> expressions.put(words[0], words[1]));
        Map<String, Long> values = header.values(expressions.values());
        Map<String, Long> expected = new TreeMap<>();
        expressions.forEach((name, expression) -> expected.put(name, values.get(expression)));
        assertThat(constants(owners)).isEqualTo(expected);
    }

    /** Fails unless the layout is that of a C structure, whose fields are named in the layout's order. */
    public static void assertKernelNode(HeaderProbe header, KernelNode node, String type, String fields) {
        List<String> expressions = Stream.concat(
                        Stream.of("sizeof(" + type + ")"),
                        Stream.of(fields.split(" ", -1)).map(field -> "offsetof(" + type + ", " + field + ")"))
                .toList();
        Map<String, Long> values = header.values(expressions);
        assertThat(expressions.stream().map(values::get).map(Long::intValue))
                .containsExactly(
                        node.bytes(), node.kernel(), node.grid(), node.block(), node.sharedBytes(), node.extra());
    }

    /** Returns the numeric constants that the classes declare, by name. */
    public static Map<String, Long> constants(Class<?>... owners) {
        Map<String, Long> declared = new TreeMap<>();
        for (Class<?> owner : owners) {
            for (Field field : owner.getDeclaredFields()) {
                if (Modifier.isStatic(field.getModifiers()) && field.getType() == int.class) {
                    declared.put(field.getName(), valueOf(field));
                }
            }
        }
        return declared;
    }

    private static long valueOf(Field field) {
        try {
            field.setAccessible(true);
            return field.getLong(null);
        } catch (IllegalAccessException e) {
            throw new LinkageError("Cannot read " + field, e);
        }
    }

    /**
     * Fails unless each function has as many parameters as its prototype, each of the size that the C compiler gives it.
     * The header may declare a function under its name without the version.
     */
    public static void assertParameters(HeaderProbe probe, String header, Class<?>... declarations) {
        String code = header.replaceAll("(?s)/\\*.*?\\*/|//[^\\n]*|__dparm\\([^)]*\\)", "");
        Map<String, Long> declared = new TreeMap<>();
        functions(declarations).forEach(function -> {
            String name = symbols(function).findFirst().orElseThrow().replaceAll("_v\\d$", "");
            Matcher prototype = Pattern.compile("[\\w*]\\s+" + name + "\\s*\\(([^)]*)\\)\\s*;")
                    .matcher(code);
            assertThat(prototype.find()).as("a prototype of %s", name).isTrue();
            List<String> parameters = Arrays.stream(prototype.group(1).split(",", -1))
                    .map(parameter -> parameter.replaceAll("=.*", "").strip().replaceAll("\\s+", " "))
                    .filter(parameter -> !parameter.isEmpty() && !parameter.equals("void"))
                    .toList();
            assertThat(function.getParameterCount()).as(name).isEqualTo(parameters.size());
            for (int i = 0; i < parameters.size(); i++) {
                // Anything narrower travels as an int.
                String size = "sizeof(struct { " + parameters.get(i) + "; })";
                declared.put("/* " + name + " */ " + size + " < 4 ? 4 : " + size, bytes(function.getParameters()[i]));
            }
        });
        assertThat(declared).isEqualTo(probe.values(declared.keySet()));
    }

    private static long bytes(Parameter parameter) {
        ByValue block = parameter.getAnnotation(ByValue.class);
        if (block != null) {
            return block.value();
        }
        return parameter.getType() == long.class ? Long.BYTES : Integer.BYTES;
    }

    /** Returns every symbol that the interfaces may bind, alternatives included. */
    public static List<String> symbols(Class<?>... declarations) {
        return functions(declarations).flatMap(Declarations::symbols).toList();
    }

    /** Fails unless the library exports every one of those symbols. */
    public static void assertExportedBy(Path file, Class<?>... declarations) {
        assertThat(missingFrom(file, declarations)).isEmpty();
    }

    /** Returns the declared symbols that a library lacks. */
    public static List<String> missingFrom(Path file, Class<?>... declarations) {
        assertThat(symbols(declarations)).isNotEmpty();
        try (DriverLibrary library = Rig.load(file)) {
            return symbols(declarations).stream()
                    .filter(symbol -> !library.has(symbol))
                    .toList();
        }
    }

    /** Returns the abstract methods of the interfaces. */
    private static Stream<Method> functions(Class<?>... declarations) {
        return Arrays.stream(declarations)
                .flatMap(type -> Arrays.stream(type.getMethods()))
                .filter(method -> Modifier.isAbstract(method.getModifiers()));
    }

    /** Returns a function's symbols, best first. */
    private static Stream<String> symbols(Method function) {
        Symbol symbol = function.getAnnotation(Symbol.class);
        return symbol == null ? Stream.of(function.getName()) : Arrays.stream(symbol.value());
    }
}
