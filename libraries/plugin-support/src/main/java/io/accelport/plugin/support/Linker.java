package io.accelport.plugin.support;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodType;
import java.util.List;

/** Makes method handles for C functions at known addresses. It never sees a plugin's class, so it cannot pin one. */
interface Linker {
    /** Links a function of the operating system's own loader. The handle needs no closing. */
    MethodHandle systemCall(String name, MethodType type) throws ReflectiveOperationException;

    /** Links the functions that are present. */
    Table link(List<NativeFunction> functions);

    /** The handles for one list of functions. */
    interface Table {
        /** Returns a handle of the function's {@link NativeFunction#nativeType}. */
        MethodHandle handle(int index) throws ReflectiveOperationException;

        /** Frees whatever the handles need, which must not be called again. */
        default void close() {}
    }
}
