package io.accelport.plugin.support;

import com.sun.jna.Library;
import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import com.sun.jna.Pointer;
import com.sun.jna.SymbolProvider;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Opcodes;

/**
 * Links through JNA's direct mapping, which fills in the native methods of a class. That class is generated in a class
 * loader of its own, so one interface can be bound many times over and JNA's static maps never hold a plugin's class.
 */
final class JnaLinker implements Linker {
    private static final String CLASS_NAME = "NativeMethods";
    private static final String METHOD_PREFIX = "f";

    private final Map<List<NativeFunction>, JnaTable> tables = new HashMap<>();

    /** Avoids direct mapping, whose registration would keep this module's class loader alive until it was undone. */
    @Override
    public MethodHandle systemCall(String name, MethodType type) throws ReflectiveOperationException {
        return new LibffiCall(NativeFunction.at(name, systemSymbol(name), type)).handle();
    }

    private static long systemSymbol(String name) {
        // These options keep the instance apart from any that other code shares, so that it can be closed.
        Map<String, Object> options = Map.of("accelport", new Object());
        try (NativeLibrary system =
                JnaLibraries.open(OperatingSystem.CURRENT == OperatingSystem.WINDOWS ? "kernel32" : null, options)) {
            return Pointer.nativeValue(system.getFunction(name));
        }
    }

    /** A successor finds its predecessor's table. Linking takes time, and each time some native memory for good. */
    @Override
    public synchronized Table link(List<NativeFunction> functions) {
        JnaTable table = tables.computeIfAbsent(functions, this::newTable);
        table.users++;
        return table;
    }

    private JnaTable newTable(List<NativeFunction> functions) {
        Class<?> natives = new SingleClassLoader().define(declareNatives(functions));
        SymbolProvider addresses = (library, name, parent) -> functions
                .get(Integer.parseInt(name.substring(METHOD_PREFIX.length())))
                .address();
        try (NativeLibrary source = JnaLibraries.open(null, Map.of(Library.OPTION_SYMBOL_PROVIDER, addresses))) {
            Native.register(natives, source);
        }
        Map<Integer, LibffiCall> blockCalls = new HashMap<>();
        for (int i = 0; i < functions.size(); i++) {
            if (functions.get(i).isPresent() && functions.get(i).passesBlocks()) {
                blockCalls.put(i, new LibffiCall(functions.get(i)));
            }
        }
        return new JnaTable(functions, natives, blockCalls);
    }

    private static byte[] declareNatives(List<NativeFunction> functions) {
        ClassWriter writer = new ClassWriter(0);
        writer.visit(Opcodes.V17, Opcodes.ACC_PUBLIC | Opcodes.ACC_FINAL, CLASS_NAME, null, "java/lang/Object", null);
        for (int i = 0; i < functions.size(); i++) {
            NativeFunction function = functions.get(i);
            if (function.isPresent() && !function.passesBlocks()) {
                int access = Opcodes.ACC_PUBLIC | Opcodes.ACC_STATIC | Opcodes.ACC_NATIVE;
                writer.visitMethod(
                                access, METHOD_PREFIX + i, function.nativeType().toMethodDescriptorString(), null, null)
                        .visitEnd();
            }
        }
        writer.visitEnd();
        return writer.toByteArray();
    }

    private final class JnaTable implements Table {
        private final List<NativeFunction> functions;
        private final Class<?> natives;
        private final Map<Integer, LibffiCall> blockCalls;
        private int users;

        JnaTable(List<NativeFunction> functions, Class<?> natives, Map<Integer, LibffiCall> blockCalls) {
            this.functions = functions;
            this.natives = natives;
            this.blockCalls = blockCalls;
        }

        @Override
        public MethodHandle handle(int index) throws ReflectiveOperationException {
            LibffiCall blockCall = blockCalls.get(index);
            if (blockCall != null) {
                return blockCall.handle();
            }
            Class<?>[] parameters = functions.get(index).type().parameterArray();
            return MethodHandles.publicLookup().unreflect(natives.getMethod(METHOD_PREFIX + index, parameters));
        }

        @Override
        public void close() {
            synchronized (JnaLinker.this) {
                if (--users > 0) {
                    return;
                }
                tables.remove(functions);
            }
            // JNA keeps these options in a weak map under the class, and they refer back to it.
            Native.getLibraryOptions(natives).clear();
            Native.unregister(natives);
            for (LibffiCall call : blockCalls.values()) {
                call.free();
            }
        }
    }

    private static final class SingleClassLoader extends ClassLoader {
        SingleClassLoader() {
            super("accelport-natives", null);
        }

        Class<?> define(byte[] bytes) {
            return defineClass(CLASS_NAME, bytes, 0, bytes.length);
        }
    }
}
