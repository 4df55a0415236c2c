package io.accelport.plugin.support;

import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Parameter;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.ToLongFunction;

/**
 * One declared C function, in JDK types alone.
 *
 * @param address 0 if the library lacks it
 * @param blockSizes for each parameter, the size of the block that it passes by value, or 0
 */
record NativeFunction(
        String name, MethodType type, String symbol, long address, boolean optional, List<Integer> blockSizes) {
    private static final int SMALLEST_BLOCK = 17;
    private static final int LARGEST_BLOCK = 1024;

    static NativeFunction at(String symbol, long address, MethodType type) {
        return new NativeFunction(symbol, type, symbol, address, false, Collections.nCopies(type.parameterCount(), 0));
    }

    /** Reads an interface's abstract methods, inherited ones too, in the order of their names. */
    static List<NativeFunction> declaredBy(Class<?> declarations, ToLongFunction<String> addressOf) {
        if (!declarations.isInterface()) {
            throw new IllegalArgumentException(declarations.getName() + " is not an interface.");
        }
        Map<String, NativeFunction> functions = new TreeMap<>();
        for (Method method : declarations.getMethods()) {
            if (Modifier.isAbstract(method.getModifiers())) {
                NativeFunction function = declaredBy(method, addressOf);
                functions.put(function.name + function.type.toMethodDescriptorString(), function);
            }
        }
        return List.copyOf(functions.values());
    }

    private static NativeFunction declaredBy(Method method, ToLongFunction<String> addressOf) {
        Class<?> result = method.getReturnType();
        if (!isNumber(result) && result != void.class && result != String.class) {
            throw invalid(method, "it returns " + result.getSimpleName() + ", not a number, a String or void");
        }
        List<Integer> blockSizes = new ArrayList<>();
        for (Parameter parameter : method.getParameters()) {
            blockSizes.add(blockSize(method, parameter));
        }
        Symbol renamed = method.getAnnotation(Symbol.class);
        String[] symbols = renamed == null ? new String[] {method.getName()} : renamed.value();
        if (symbols.length == 0) {
            throw invalid(method, "its @Symbol names nothing");
        }
        long address = 0;
        for (int i = 0; i < symbols.length && address == 0; i++) {
            address = addressOf.applyAsLong(symbols[i]);
        }
        return new NativeFunction(
                method.getName(),
                MethodType.methodType(result, method.getParameterTypes()),
                String.join(" or ", symbols),
                address,
                method.isAnnotationPresent(OptionalSymbol.class),
                List.copyOf(blockSizes));
    }

    private static int blockSize(Method method, Parameter parameter) {
        if (!isNumber(parameter.getType())) {
            throw invalid(
                    method,
                    "it takes a " + parameter.getType().getSimpleName()
                            + "; pass an int for a flag, and an address from Scratch for anything but a number");
        }
        ByValue block = parameter.getAnnotation(ByValue.class);
        if (block == null) {
            return 0;
        }
        if (parameter.getType() != long.class || block.value() < SMALLEST_BLOCK || block.value() > LARGEST_BLOCK) {
            throw invalid(method, "@ByValue needs a long and a size from " + SMALLEST_BLOCK + " to " + LARGEST_BLOCK);
        }
        return block.value();
    }

    private static boolean isNumber(Class<?> type) {
        return type.isPrimitive() && type != void.class && type != boolean.class && type != char.class;
    }

    private static IllegalArgumentException invalid(Method method, String reason) {
        return new IllegalArgumentException(
                "Cannot bind " + method.getDeclaringClass().getName() + "." + method.getName() + ": " + reason + ".");
    }

    boolean isPresent() {
        return address != 0;
    }

    boolean passesBlocks() {
        return Collections.frequency(blockSizes, 0) < blockSizes.size();
    }

    /** Returns the type as C sees it, where a string is its address. */
    MethodType nativeType() {
        return type.returnType() == String.class ? type.changeReturnType(long.class) : type;
    }
}
