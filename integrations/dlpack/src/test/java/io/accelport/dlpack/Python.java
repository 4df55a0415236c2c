package io.accelport.dlpack;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.jna.Memory;
import com.sun.jna.NativeLibrary;
import com.sun.jna.Pointer;

/** An interpreter in this process. It holds its lock only while it runs code, since NumPy's deleter needs that too. */
final class Python {
    private static final String CAPSULES = """
            import ctypes
            import numpy as np

            api = ctypes.pythonapi
            api.PyCapsule_New.restype = ctypes.py_object
            api.PyCapsule_New.argtypes = [ctypes.c_void_p, ctypes.c_char_p, ctypes.c_void_p]
            api.PyCapsule_GetPointer.restype = ctypes.c_void_p
            api.PyCapsule_GetPointer.argtypes = [ctypes.py_object, ctypes.c_char_p]
            api.PyCapsule_SetName.argtypes = [ctypes.py_object, ctypes.c_char_p]
            USED = {name: b'used_' + name for name in (b'dltensor', b'dltensor_versioned')}

            class Given:
                def __init__(self, address, name):
                    self.name = name
                    self.capsule = api.PyCapsule_New(address, name, None)
                def __dlpack__(self, **wishes):
                    return self.capsule

            def take(array, name):
                capsule = array.__dlpack__() if name == b'dltensor' else array.__dlpack__(max_version=(1, 3))
                address = api.PyCapsule_GetPointer(capsule, name)
                api.PyCapsule_SetName(capsule, USED[name])
                return address
            """;

    private final NativeLibrary library;
    private final Memory answer = new Memory(Long.BYTES);

    Python(String path) {
        library = NativeLibrary.getInstance(path);
        library.getFunction("Py_InitializeEx").invokeVoid(new Object[] {0});
        library.getFunction("PyEval_SaveThread").invokePointer(new Object[0]);
        run(CAPSULES);
    }

    void run(String code) {
        int state = library.getFunction("PyGILState_Ensure").invokeInt(new Object[0]);
        int status = library.getFunction("PyRun_SimpleString").invokeInt(new Object[] {code});
        library.getFunction("PyGILState_Release").invokeVoid(new Object[] {state});
        assertThat(status).as(code).isZero();
    }

    long evaluate(String expression) {
        run("ctypes.c_int64.from_address(" + Pointer.nativeValue(answer) + ").value = " + expression);
        return answer.getLong(0);
    }

    /** Sets the variable {@code a} to NumPy's view of a tensor. */
    void give(ManagedTensor tensor) {
        run("a = np.from_dlpack(Given(" + tensor.handOver() + ", b'" + tensor.capsuleName() + "'))");
    }

    ManagedTensor take(String array, Form form) {
        long address = evaluate("take(" + array + ", b'" + form.capsuleName + "')");
        return form == Form.LEGACY ? ManagedTensor.adoptLegacy(address) : ManagedTensor.adoptVersioned(address);
    }
}
