package io.accelport.dlpack;

import io.accelport.runtime.DeviceSlice;
import io.accelport.runtime.DeviceStream;
import io.accelport.runtime.Registration;
import io.accelport.spi.BadArgumentException;

/**
 * Lends device memory to another library, with no copy. Immutable.
 *
 * <p>The buffer stays the caller's to use and to close. Its memory goes back only after that close <i>and</i> the
 * consumer's call of the deleter, as with {@link io.accelport.runtime.DeviceBuffer#retain}.
 */
public final class TensorExport {
    private final DeviceSlice slice;
    private final TensorLayout layout;
    private final Form form;
    private final boolean readOnly;

    private TensorExport(DeviceSlice slice, TensorLayout layout, Form form, boolean readOnly) {
        if (readOnly && form == Form.LEGACY) {
            throw new BadArgumentException("DLPack's legacy structure cannot mark a tensor as read-only.");
        }
        this.slice = slice;
        this.layout = layout;
        this.form = form;
        this.readOnly = readOnly;
    }

    /**
     * Describes a writable, versioned export of a range.
     *
     * @throws BadArgumentException if the layout reaches past the range
     */
    public static TensorExport of(DeviceSlice slice, TensorLayout layout) {
        if (layout.bytes() > slice.size()) {
            throw new BadArgumentException(
                    "A tensor of " + layout + " needs " + layout.bytes() + " bytes, but got " + slice.size() + ".");
        }
        return new TensorExport(slice, layout, Form.VERSIONED, false);
    }

    /** Tells the consumer not to write. */
    public TensorExport readOnly() {
        return new TensorExport(slice, layout, form, true);
    }

    /** Uses {@code DLManagedTensor}, for a consumer from before DLPack 1.0. */
    public TensorExport legacy() {
        return new TensorExport(slice, layout, Form.LEGACY, readOnly);
    }

    /**
     * Blocks until the work queued on a stream has finished, and exports. This suits any consumer, so long as its own work
     * has finished when it calls the deleter.
     */
    public ManagedTensor afterSynchronizing(DeviceStream stream) {
        stream.recordUse(slice);
        stream.synchronize();
        return export();
    }

    /**
     * Exports without waiting, to a consumer that queues its work on this very stream, and so may call the deleter while
     * that work is still queued. For a stream of the consumer's, see {@link io.accelport.runtime.Device#borrowStream}.
     */
    public ManagedTensor orderedOn(DeviceStream stream) {
        stream.recordUse(slice);
        return export();
    }

    private ManagedTensor export() {
        Registration memory = slice.buffer().retain();
        try {
            long firstElement = layout.bytes() == 0 ? 0 : slice.address() + layout.firstElementOffset();
            DevicePlace place = DevicePlace.of(slice.device().id());
            long flags = readOnly ? Form.READ_ONLY : 0;
            return new ManagedTensor(form, Exports.create(form, flags, firstElement, place, layout, memory));
        } catch (Throwable e) {
            memory.close();
            throw e;
        }
    }
}
