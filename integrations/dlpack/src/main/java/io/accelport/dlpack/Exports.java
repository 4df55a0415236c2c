package io.accelport.dlpack;

import com.sun.jna.Callback;
import com.sun.jna.CallbackReference;
import com.sun.jna.Native;
import com.sun.jna.Pointer;
import io.accelport.runtime.Registration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The structures that consumers hold. They share one deleter, which is static because native code may call it at any time. */
final class Exports {
    private static final Map<Long, Registration> LIVE = new ConcurrentHashMap<>();
    private static final Deleter DELETER = Exports::delete;

    interface Deleter extends Callback {
        void invoke(long struct);
    }

    private Exports() {}

    /** Returns the address of a new structure, whose deleter closes the registration. */
    static long create(
            Form form, long flags, long firstElement, DevicePlace place, TensorLayout layout, Registration memory) {
        Pointer deleter = CallbackReference.getFunctionPointer(DELETER);
        long address = Native.malloc(form.size + TensorStruct.bytesForArrays(layout));
        if (address == 0) {
            throw new OutOfMemoryError("There is no native memory for a DLPack structure.");
        }
        Pointer struct = new Pointer(address);
        struct.clear(form.size);
        struct.setPointer(form.deleter, deleter);
        if (form == Form.VERSIONED) {
            struct.setInt(Form.MAJOR, Form.MAJOR_VERSION);
            struct.setInt(Form.MINOR, Form.MINOR_VERSION);
            struct.setLong(Form.FLAGS, flags);
        }
        new TensorStruct(address + form.tensor).write(firstElement, place, layout, struct.share(form.size));
        LIVE.put(address, memory);
        return address;
    }

    private static void delete(long struct) {
        Registration memory = LIVE.remove(struct);
        if (memory != null) {
            Native.free(struct);
            memory.close();
        }
    }
}
