package io.accelport.plugin.support;

import static java.lang.invoke.MethodType.methodType;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Array;
import java.lang.reflect.InvocationTargetException;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** Links through the foreign-function API of Java 22, which code compiled for 17 reaches by reflection. */
final class ForeignLinker implements Linker {
    private final Class<?> linkerType = foreign("Linker");
    private final Class<?> segmentType = foreign("MemorySegment");
    private final Class<?> layoutType = foreign("MemoryLayout");
    private final Class<?> descriptorType = foreign("FunctionDescriptor");
    private final Class<?> lookupType = foreign("SymbolLookup");
    private final Object linker = linkerType.getMethod("nativeLinker").invoke(null);

    ForeignLinker() throws ReflectiveOperationException {}

    private static Class<?> foreign(String name) throws ClassNotFoundException {
        return Class.forName("java.lang.foreign." + name);
    }

    @Override
    public MethodHandle systemCall(String name, MethodType type) throws ReflectiveOperationException {
        Optional<?> symbol =
                (Optional<?>) lookupType.getMethod("find", String.class).invoke(systemLookup(), name);
        Object segment = symbol.orElseThrow(() -> new UnsatisfiedLinkError("The system lacks " + name));
        return downcall(
                NativeFunction.at(name, (Long) segmentType.getMethod("address").invoke(segment), type));
    }

    private Object systemLookup() throws ReflectiveOperationException {
        if (OperatingSystem.CURRENT != OperatingSystem.WINDOWS) {
            return linkerType.getMethod("defaultLookup").invoke(linker);
        }
        Class<?> arenaType = foreign("Arena");
        return lookupType
                .getMethod("libraryLookup", String.class, arenaType)
                .invoke(null, "kernel32.dll", arenaType.getMethod("global").invoke(null));
    }

    /** Links a function only when asked: each new shape costs milliseconds, and most functions are never called. */
    @Override
    public Table link(List<NativeFunction> functions) {
        return index -> downcall(functions.get(index));
    }

    private MethodHandle downcall(NativeFunction function) throws ReflectiveOperationException {
        Class<?> optionType = foreign("Linker$Option");
        Object target = segmentType.getMethod("ofAddress", long.class).invoke(null, function.address());
        MethodHandle handle = (MethodHandle) linkerType
                .getMethod("downcallHandle", segmentType, descriptorType, optionType.arrayType())
                .invoke(linker, target, descriptor(function), Array.newInstance(optionType, 0));
        for (int i = 0; i < function.blockSizes().size(); i++) {
            int size = function.blockSizes().get(i);
            if (size > 0) {
                handle = MethodHandles.filterArguments(handle, i, segmentOfSize(size));
            }
        }
        return handle;
    }

    private Object descriptor(NativeFunction function) throws ReflectiveOperationException {
        MethodType type = function.nativeType();
        Object parameters = Array.newInstance(layoutType, type.parameterCount());
        for (int i = 0; i < type.parameterCount(); i++) {
            int size = function.blockSizes().get(i);
            Array.set(parameters, i, size > 0 ? blockLayout(size) : valueLayout(type.parameterType(i)));
        }
        return type.returnType() == void.class
                ? descriptorType.getMethod("ofVoid", layoutType.arrayType()).invoke(null, parameters)
                : descriptorType
                        .getMethod("of", layoutType, layoutType.arrayType())
                        .invoke(null, valueLayout(type.returnType()), parameters);
    }

    private static Object valueLayout(Class<?> primitive) throws ReflectiveOperationException {
        return foreign("ValueLayout")
                .getField("JAVA_" + primitive.getName().toUpperCase(Locale.ROOT))
                .get(null);
    }

    private Object blockLayout(long size) throws ReflectiveOperationException {
        Object members = Array.newInstance(layoutType, 1);
        Array.set(
                members,
                0,
                layoutType
                        .getMethod("sequenceLayout", long.class, layoutType)
                        .invoke(null, size, valueLayout(byte.class)));
        return layoutType.getMethod("structLayout", layoutType.arrayType()).invoke(null, members);
    }

    private MethodHandle segmentOfSize(long size) throws ReflectiveOperationException {
        MethodHandles.Lookup lookup = MethodHandles.lookup();
        MethodType fromLong = methodType(segmentType, long.class);
        return MethodHandles.filterReturnValue(
                lookup.findStatic(segmentType, "ofAddress", fromLong),
                MethodHandles.insertArguments(lookup.findVirtual(segmentType, "reinterpret", fromLong), 1, size));
    }

    static LinkageError failure(ReflectiveOperationException e) {
        Throwable cause = e instanceof InvocationTargetException ? e.getCause() : e;
        return new LinkageError(String.valueOf(cause), cause);
    }
}
