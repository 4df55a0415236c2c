package io.accelport.plugin.support;

import static java.lang.invoke.MethodType.methodType;

import io.accelport.spi.BackendGoneException;
import io.accelport.spi.UnsupportedFeatureException;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.IntFunction;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.ConstantDynamic;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;

/**
 * Generates the class that implements a plugin's interface. Each of its methods is, in effect:
 *
 * <pre>{@code
 * if (!OPEN.get()) throw new BackendGoneException(...);
 * return (int) HANDLE.invokeExact(arguments);
 * }</pre>
 *
 * <p>Both names are dynamic constants: resolved at the first call, and then folded by the JIT compiler. The class is
 * hidden, in the caller's own package, so it needs no export, no import and no unique name, and is collected by itself.
 */
final class Glue {
    private static final String LOOKUP_NAME_TYPE =
            "(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;Ljava/lang/Class;";
    private static final Handle CLASS_DATA_AT = new Handle(
            Opcodes.H_INVOKESTATIC,
            "java/lang/invoke/MethodHandles",
            "classDataAt",
            LOOKUP_NAME_TYPE + "I)Ljava/lang/Object;",
            false);
    private static final Handle INVOKE = new Handle(
            Opcodes.H_INVOKESTATIC,
            "java/lang/invoke/ConstantBootstraps",
            "invoke",
            LOOKUP_NAME_TYPE + "Ljava/lang/invoke/MethodHandle;[Ljava/lang/Object;)Ljava/lang/Object;",
            false);
    private static final Handle APPLY = new Handle(
            Opcodes.H_INVOKEINTERFACE, "java/util/function/IntFunction", "apply", "(I)Ljava/lang/Object;", true);
    private static final ConstantDynamic OPEN =
            new ConstantDynamic("_", Type.getDescriptor(AtomicBoolean.class), CLASS_DATA_AT, 0);
    private static final ConstantDynamic HANDLES =
            new ConstantDynamic("_", Type.getDescriptor(IntFunction.class), CLASS_DATA_AT, 1);

    private Glue() {}

    static <T> T implement(
            MethodHandles.Lookup caller,
            Class<T> declarations,
            List<NativeFunction> functions,
            Linker.Table table,
            AtomicBoolean open,
            String location) {
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        writer.visit(
                Opcodes.V17,
                Opcodes.ACC_FINAL | Opcodes.ACC_SUPER,
                Type.getInternalName(caller.lookupClass()) + "$" + declarations.getSimpleName(),
                null,
                "java/lang/Object",
                new String[] {Type.getInternalName(declarations)});
        writeConstructor(writer);
        for (int i = 0; i < functions.size(); i++) {
            writeMethod(writer, functions.get(i), i, location);
        }
        writer.visitEnd();

        IntFunction<MethodHandle> handles = index -> handle(table, functions.get(index), index);
        try {
            MethodHandles.Lookup glue =
                    caller.defineHiddenClassWithClassData(writer.toByteArray(), List.of(open, handles), true);
            return declarations.cast(glue.findConstructor(glue.lookupClass(), methodType(void.class))
                    .invoke());
        } catch (IllegalAccessException | IllegalAccessError e) {
            throw new IllegalArgumentException(
                    "Cannot bind " + declarations.getName() + " for " + caller
                            + ": pass MethodHandles.lookup() from a class that can see the interface.",
                    e);
        } catch (Throwable e) {
            throw SystemLoader.unchecked(e);
        }
    }

    private static MethodHandle handle(Linker.Table table, NativeFunction function, int index) {
        try {
            MethodHandle handle = table.handle(index);
            if (function.type().returnType() != String.class) {
                return handle;
            }
            return MethodHandles.filterReturnValue(
                    handle,
                    MethodHandles.lookup().findStatic(Scratch.class, "stringAt", methodType(String.class, long.class)));
        } catch (ReflectiveOperationException e) {
            throw ForeignLinker.failure(e);
        }
    }

    private static void writeConstructor(ClassWriter writer) {
        MethodVisitor code = writer.visitMethod(0, "<init>", "()V", null, null);
        code.visitCode();
        code.visitVarInsn(Opcodes.ALOAD, 0);
        code.visitMethodInsn(Opcodes.INVOKESPECIAL, "java/lang/Object", "<init>", "()V", false);
        code.visitInsn(Opcodes.RETURN);
        code.visitMaxs(0, 0);
        code.visitEnd();
    }

    private static void writeMethod(ClassWriter writer, NativeFunction function, int index, String location) {
        String descriptor = function.type().toMethodDescriptorString();
        MethodVisitor code = writer.visitMethod(Opcodes.ACC_PUBLIC, function.name(), descriptor, null, null);
        code.visitCode();
        if (function.isPresent()) {
            Label closed = new Label();
            code.visitLdcInsn(OPEN);
            code.visitMethodInsn(Opcodes.INVOKEVIRTUAL, Type.getInternalName(AtomicBoolean.class), "get", "()Z", false);
            code.visitJumpInsn(Opcodes.IFEQ, closed);
            writeCall(code, descriptor, index);
            code.visitLabel(closed);
            code.visitFrame(Opcodes.F_SAME, 0, null, 0, null);
            writeThrow(
                    code,
                    BackendGoneException.class,
                    "Cannot call " + function.name() + ": " + location + " was closed.");
        } else {
            writeThrow(code, UnsupportedFeatureException.class, location + " lacks " + function.symbol() + ".");
        }
        code.visitMaxs(0, 0);
        code.visitEnd();
    }

    private static void writeCall(MethodVisitor code, String descriptor, int index) {
        code.visitLdcInsn(
                new ConstantDynamic("_", Type.getDescriptor(MethodHandle.class), INVOKE, APPLY, HANDLES, index));
        int local = 1;
        for (Type parameter : Type.getArgumentTypes(descriptor)) {
            code.visitVarInsn(parameter.getOpcode(Opcodes.ILOAD), local);
            local += parameter.getSize();
        }
        code.visitMethodInsn(
                Opcodes.INVOKEVIRTUAL, Type.getInternalName(MethodHandle.class), "invokeExact", descriptor, false);
        code.visitInsn(Type.getReturnType(descriptor).getOpcode(Opcodes.IRETURN));
    }

    private static void writeThrow(MethodVisitor code, Class<?> exception, String message) {
        String name = Type.getInternalName(exception);
        code.visitTypeInsn(Opcodes.NEW, name);
        code.visitInsn(Opcodes.DUP);
        code.visitLdcInsn(message);
        code.visitMethodInsn(Opcodes.INVOKESPECIAL, name, "<init>", "(Ljava/lang/String;)V", false);
        code.visitInsn(Opcodes.ATHROW);
    }
}
