package io.accelport.plugin.opencl;

import io.accelport.plugin.support.DriverErrors;
import io.accelport.plugin.support.Scratch;
import io.accelport.plugin.support.backend.ArgumentPacking;
import io.accelport.spi.BadArgumentException;
import io.accelport.spi.HostRegion;
import io.accelport.spi.kernel.KernelArguments;
import io.accelport.spi.kernel.KernelArguments.Kind;
import io.accelport.spi.kernel.KernelParameter;
import io.accelport.spi.kernel.LaunchShape;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One kernel object, and its launches. It refuses what a driver would crash on, or run with an earlier launch's
 * arguments. A block is a work-group. The kernel's one {@code __local} pointer parameter, if it has one, receives the
 * launch's shared memory and takes no argument. A launch that fits makes no garbage.
 */
final class OpenClKernel {
    private static final int AXES = 3;

    // Offsets in the kernel's native memory.
    private static final int VALUE = 0;
    private static final int EVENT = VALUE + Long.BYTES;
    private static final int THREADS = EVENT + Long.BYTES;
    private static final int BLOCK = THREADS + AXES * Long.BYTES;
    private static final int ROOM_BYTES = BLOCK + AXES * Long.BYTES;

    private final OpenClApi api;
    private final DriverErrors errors;
    private final int device;
    private final long kernel;
    private final KernelInfo info;
    private final long deviceLocalBytes;
    private final long ownLocalBytes;
    private final int localPointers;
    private final boolean needsFlush;
    private final long[] requiredBlock;

    /** The first parameter that no launch can give a value, or -1. */
    private final int objectParameter;

    /** For a pointer to vectors, their size, since an aligned load from another address faults; otherwise 1. */
    private final int[] alignments;

    /**
     * The address space of each parameter, or 0 where the driver does not tell. A kernel object holds its arguments until
     * it is queued, so the array is also every generation's lock for a launch, and guards the fields below.
     */
    private final int[] spaces;

    /** What a launch passes by address. The lock is held anyway, so this is cheaper than opening a {@link Scratch}. */
    private final ByteBuffer room = ByteBuffer.allocateDirect(ROOM_BYTES).order(ByteOrder.nativeOrder());

    private final long roomAddress = HostRegion.of(room).address();
    private final LongSupplier enqueue = this::enqueue;
    private long pendingQueue;

    /** The shape that is in the room, and known to fit. */
    private @Nullable LaunchShape placedShape;

    OpenClKernel(DriverErrors errors, int device, DeviceFacts facts, KernelInfo info, int[] spaces) {
        this.errors = errors;
        this.device = device;
        this.info = info;
        this.spaces = spaces;
        api = info.api();
        kernel = info.kernel();
        deviceLocalBytes = facts.localBytes();
        needsFlush = facts.needsFlush();
        requiredBlock = info.requiredBlock();
        objectParameter = IntStream.range(0, spaces.length)
                .filter(info::takesAnObject)
                .findFirst()
                .orElse(-1);
        alignments = IntStream.range(0, spaces.length)
                .map(index -> KernelParameter.ofType(
                                "", info.parameterType(index).replace("*", ""))
                        .filter(element -> element.kind().orElseThrow() == Kind.STRUCTURE)
                        .map(KernelParameter::alignment)
                        .orElse(1))
                .toArray();
        int[] locals = IntStream.range(0, spaces.length)
                .filter(index -> spaces[index] == OpenClApi.CL_KERNEL_ARG_ADDRESS_LOCAL)
                .toArray();
        localPointers = locals.length;
        synchronized (spaces) {
            // An earlier generation's launch may have left a size there, which the driver would count.
            for (int local : locals) {
                api.clSetKernelArg(kernel, local, 1, 0);
            }
            long bytes = info.localBytes();
            ownLocalBytes = bytes < 0 ? Long.MAX_VALUE : Math.max(0, bytes - localPointers);
        }
    }

    KernelInfo info() {
        return info;
    }

    @SuppressWarnings("ReferenceEquality") // An equal shape is only placed again.
    void launch(OpenClStreams streams, long queue, LaunchShape shape, KernelArguments arguments) {
        synchronized (spaces) {
            if (shape != placedShape) {
                place(shape);
            }
            if (arguments.count() != spaces.length - localPointers) {
                throw refusal("takes " + (spaces.length - localPointers) + " arguments, but the launch has "
                        + arguments.count());
            }
            int next = 0;
            for (int parameter = 0; parameter < spaces.length; parameter++) {
                if (spaces[parameter] == OpenClApi.CL_KERNEL_ARG_ADDRESS_LOCAL) {
                    errors.check(
                            api.clSetKernelArg(kernel, parameter, shape.sharedBytes(), 0), device, "clSetKernelArg");
                } else {
                    setArgument(parameter, arguments, next++);
                }
            }
            pendingQueue = queue;
            try {
                if (arguments.isFollowed() || !streams.launchesNeedEvents()) {
                    enqueue(0);
                    streams.launched(device, queue, arguments.isFollowed(), needsFlush);
                } else {
                    streams.submit(device, queue, enqueue);
                }
            } catch (BadArgumentException e) {
                throw new BadArgumentException(
                        subject() + " cannot be launched as " + shape + ": " + e.getMessage(), e);
            }
        }
    }

    private void place(LaunchShape shape) {
        checkFit(shape);
        putAxis(0, shape.gridX(), shape.blockX());
        putAxis(1, shape.gridY(), shape.blockY());
        putAxis(2, shape.gridZ(), shape.blockZ());
        placedShape = shape;
    }

    private void putAxis(int axis, long blocks, long side) {
        room.putLong(THREADS + axis * Long.BYTES, blocks * side);
        room.putLong(BLOCK + axis * Long.BYTES, side);
    }

    private long enqueue() {
        enqueue(roomAddress + EVENT);
        return room.getLong(EVENT);
    }

    private void enqueue(long eventOut) {
        int status = api.clEnqueueNDRangeKernel(
                pendingQueue, kernel, AXES, 0, roomAddress + THREADS, roomAddress + BLOCK, 0, 0, eventOut);
        errors.check(status, device, "clEnqueueNDRangeKernel");
    }

    private void checkFit(LaunchShape shape) {
        if (objectParameter >= 0) {
            throw refusal("has the " + describe(objectParameter) + ", which no launch can pass. Use a buffer");
        }
        if (shape.clusters() != 0) {
            throw refusal("cannot be launched as " + shape + ", since OpenCL has no clusters");
        }
        // PoCL counts a launch's blocks in 32 bits.
        if ((double) shape.gridX() * shape.gridY() * shape.gridZ() >= 0x1p32) {
            throw refusal("runs fewer than 2^32 blocks at once, but the launch is " + shape);
        }
        if (requiredBlock[0] != 0
                && (requiredBlock[0] != shape.blockX()
                        || requiredBlock[1] != shape.blockY()
                        || requiredBlock[2] != shape.blockZ())) {
            throw refusal("requires blocks of " + requiredBlock[0] + "x" + requiredBlock[1] + "x" + requiredBlock[2]
                    + ", but the launch is " + shape);
        }
        if (localPointers != (shape.sharedBytes() > 0 ? 1 : 0)) {
            throw refusal(
                    "has " + localPointers + " __local pointer parameters, and the launch has " + shape.sharedBytes()
                            + " shared bytes. A launch's shared memory goes to exactly one such parameter");
        }
        if (ownLocalBytes > deviceLocalBytes - shape.sharedBytes()) {
            throw refusal("needs " + ownLocalBytes + " bytes for its local arrays and " + shape.sharedBytes()
                    + " for the launch's shared memory, but the device has " + deviceLocalBytes
                    + " bytes of local memory");
        }
    }

    private void setArgument(int parameter, KernelArguments arguments, int index) {
        Kind kind = arguments.kind(index);
        boolean isAddress = kind == Kind.ADDRESS;
        // A driver would take a number for a pointer as a cl_mem, and follow it.
        if (spaces[parameter] != 0 && isAddress == (spaces[parameter] == OpenClApi.CL_KERNEL_ARG_ADDRESS_PRIVATE)) {
            throw wrongKind(isAddress ? "a number" : "a pointer", parameter, index, kind);
        }
        if (isAddress) {
            long address = arguments.bits(index);
            if ((address & (alignments[parameter] - 1)) != 0) {
                throw refusal("needs an address that is a multiple of " + alignments[parameter] + " for the "
                        + describe(parameter) + ". Start the slice at such an offset");
            }
            errors.check(api.clSetKernelArgSVMPointer(kernel, parameter, address), device, "clSetKernelArgSVMPointer");
            return;
        }
        int status = kind == Kind.STRUCTURE
                ? setStructure(parameter, arguments, index)
                : setNumber(parameter, kind.bytes(), arguments.bits(index));
        if (status == OpenClApi.CL_INVALID_ARG_SIZE) {
            throw wrongKind("another size", parameter, index, kind);
        }
        errors.check(status, device, "clSetKernelArg");
    }

    private int setNumber(int parameter, int size, long bits) {
        room.putLong(VALUE, bits);
        int lowEnd = room.order() == ByteOrder.LITTLE_ENDIAN ? 0 : Long.BYTES - size;
        return api.clSetKernelArg(kernel, parameter, size, roomAddress + VALUE + lowEnd);
    }

    private int setStructure(int parameter, KernelArguments arguments, int index) {
        try (Scratch scratch = Scratch.open()) {
            long value = scratch.allocate(arguments.size(index));
            ArgumentPacking.put(scratch, value, arguments, index);
            return api.clSetKernelArg(kernel, parameter, arguments.size(index), value);
        }
    }

    private BadArgumentException wrongKind(String wanted, int parameter, int index, Kind kind) {
        return refusal("takes " + wanted + " for the " + describe(parameter) + ". Argument " + index
                + " is of the kind " + kind);
    }

    private String describe(int parameter) {
        return "parameter '" + info.parameterType(parameter) + " " + info.parameterName(parameter) + "'";
    }

    private BadArgumentException refusal(String predicate) {
        return new BadArgumentException(subject() + " " + predicate + ".");
    }

    private String subject() {
        return "The kernel " + info.name() + " on " + OpenClProvider.TYPE + ":" + device;
    }
}
