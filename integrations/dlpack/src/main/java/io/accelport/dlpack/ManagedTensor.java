package io.accelport.dlpack;

import com.sun.jna.Function;
import com.sun.jna.Native;
import com.sun.jna.Pointer;
import io.accelport.runtime.DeviceBuffer;
import io.accelport.runtime.DeviceStream;
import io.accelport.spi.BadArgumentException;
import io.accelport.spi.UnsupportedFeatureException;

/**
 * Owns one of DLPack's managed structures, and with it the duty to call its deleter exactly once. That duty ends in one of
 * three ways: {@link #handOver} passes it to native code, {@link #toBuffer} passes it to a buffer, and {@link #close}
 * calls the deleter if neither did. So a try-with-resources statement is right on every path. Any thread may call.
 */
public final class ManagedTensor implements AutoCloseable {
    private final Form form;
    private final long address;
    private boolean owned = true;

    ManagedTensor(Form form, long address) {
        if (Native.POINTER_SIZE != Long.BYTES) {
            throw new UnsupportedFeatureException("DLPack is supported only on a 64-bit JVM.");
        }
        if (address == 0) {
            throw new BadArgumentException("The address of the DLPack tensor is null.");
        }
        this.form = form;
        this.address = address;
    }

    /** Takes ownership of a {@code DLManagedTensorVersioned}. A wrong address cannot be told, and can crash the JVM. */
    public static ManagedTensor adoptVersioned(long address) {
        return new ManagedTensor(Form.VERSIONED, address);
    }

    /** As {@link #adoptVersioned}, for a {@code DLManagedTensor}. */
    public static ManagedTensor adoptLegacy(long address) {
        return new ManagedTensor(Form.LEGACY, address);
    }

    /** Returns the name of a Python capsule that holds this form: {@code dltensor_versioned} or {@code dltensor}. */
    public String capsuleName() {
        return form.capsuleName;
    }

    /** Returns the shape and type. Ask before giving the tensor away. */
    public synchronized TensorLayout layout() {
        return tensor().layout();
    }

    /** Tells whether the producer forbids writing. */
    public synchronized boolean isReadOnly() {
        checkReadable();
        return form == Form.VERSIONED && (new Pointer(address).getLong(Form.FLAGS) & Form.READ_ONLY) != 0;
    }

    /** Returns the structure's address, for a consumer that must call the deleter from now on. */
    public synchronized long handOver() {
        checkOwned();
        owned = false;
        return address;
    }

    /**
     * Wraps the memory as a {@linkplain DeviceStream#borrow borrowed} buffer that covers the {@link #layout}. The producer
     * must have made it ready for this stream. The deleter runs on another thread, after the buffer is closed and its work
     * has finished. If this throws, the tensor is still this object's.
     *
     * @throws BadArgumentException if the tensor is malformed, read-only, or not on the stream's device
     * @throws UnsupportedFeatureException if it is of another major version of DLPack
     */
    public synchronized DeviceBuffer toBuffer(DeviceStream stream) {
        if (isReadOnly()) {
            throw new BadArgumentException(
                    "The tensor is read-only, which a buffer cannot enforce. Use toBufferForReading.");
        }
        return toBufferForReading(stream);
    }

    /** As {@link #toBuffer}, but also takes a read-only tensor. The caller promises not to write. */
    public synchronized DeviceBuffer toBufferForReading(DeviceStream stream) {
        TensorStruct tensor = tensor();
        TensorLayout layout = tensor.layout();
        if (!tensor.place().isReachableFrom(stream.device().id())) {
            throw new BadArgumentException(
                    "The tensor is on " + tensor.place() + ", but the stream is on " + stream.device() + ".");
        }
        long start = layout.bytes() == 0 ? 0 : tensor.firstElement() - layout.firstElementOffset();
        DeviceBuffer buffer = stream.borrow(start, layout.bytes(), this::callDeleter);
        owned = false;
        return buffer;
    }

    /** Calls the deleter, unless the tensor was given away or closed before. */
    @Override
    public void close() {
        if (disown()) {
            callDeleter();
        }
    }

    private synchronized boolean disown() {
        boolean before = owned;
        owned = false;
        return before;
    }

    private void callDeleter() {
        Pointer deleter = new Pointer(address).getPointer(form.deleter);
        if (deleter != null) {
            Function.getFunction(deleter).invokeVoid(new Object[] {address});
        }
    }

    private TensorStruct tensor() {
        checkReadable();
        return new TensorStruct(address + form.tensor);
    }

    /** Of another major version, only the deleter is known to be where we expect it. */
    private void checkReadable() {
        checkOwned();
        int major = form == Form.VERSIONED ? new Pointer(address).getInt(Form.MAJOR) : Form.MAJOR_VERSION;
        if (major != Form.MAJOR_VERSION) {
            throw new UnsupportedFeatureException("The tensor is of DLPack " + major + ", but only "
                    + Form.MAJOR_VERSION + " can be read. Ask its producer for that version.");
        }
    }

    private void checkOwned() {
        if (!owned) {
            throw new BadArgumentException("The DLPack tensor has been given away or closed.");
        }
    }
}
