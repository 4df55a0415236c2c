package io.accelport.runtime;

import io.accelport.runtime.internal.driver.DeviceContext;
import io.accelport.runtime.internal.driver.DriverStream;
import io.accelport.runtime.internal.driver.LaunchSeat;
import io.accelport.runtime.internal.driver.OpenHandles;
import io.accelport.runtime.internal.driver.Tracer;
import io.accelport.runtime.internal.timeline.Activity;
import io.accelport.runtime.internal.timeline.Span;
import io.accelport.spi.AccelportException;
import io.accelport.spi.BadArgumentException;
import io.accelport.spi.StreamPriority;
import io.accelport.spi.kernel.Gemm;
import io.accelport.spi.kernel.LaunchShape;
import java.io.IOException;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A queue of work on one device, which runs in order while the caller goes on.
 *
 * <p>{@link #upload(float[]) upload} allocates a buffer and fills it, and {@link #download(DeviceSlice, Buffer) download}
 * always waits for the data. A {@code copy} takes all of its source and writes it to the start of its target, which must
 * have room. What a copy waits for depends on the host's side:
 *
 * <ul>
 *   <li>With a {@link HostBuffer} of this backend, or a {@link ByteBuffer} view of one, the copy is only queued. The
 *       memory is kept alive, but its bytes are the stream's until the copy has run.
 *   <li>From any other host memory, the data is captured before the call returns. The call waits for the stream only
 *       while 64 MiB of captured data is still queued on it.
 *   <li>To a buffer from {@link ByteBuffer#allocateDirect}, the copy is queued as for a {@code HostBuffer}. The bytes are
 *       there once a wait, a poll or a future of Accelport's has found the copy finished.
 *   <li>To any other host memory, such as an array, an arena's memory or a mapped file, the call blocks until the data is
 *       there.
 * </ul>
 */
public final class DeviceStream extends Handle implements AutoCloseable {
    private final Device device;
    private final DriverStream driverStream;
    private final DeviceContext context;
    private final DriverStream.Checkout checkout;
    private final Tracer tracer;
    private final boolean borrowed;

    /** Null for a default stream, which is never closed. */
    private final @Nullable Runnable giveBack;

    /** Null unless it is the default stream or a pooled one. */
    private final @Nullable LaunchSeat launchSeat;

    private volatile @Nullable Workspace workspace;
    private volatile @Nullable StreamLibraries libraries;

    private enum Kind {
        OWN,
        BORROWED,
        INTERNAL
    }

    private DeviceStream(Device device, DriverStream driverStream, Kind kind, @Nullable Runnable giveBack) {
        this.device = device;
        this.driverStream = driverStream;
        this.context = driverStream.context();
        this.checkout = driverStream.checkout();
        this.tracer = context.backendResources().services().tracer();
        this.borrowed = kind == Kind.BORROWED;
        this.launchSeat = kind == Kind.OWN ? checkout.launchSeat() : null;
        this.giveBack = giveBack;
    }

    static DeviceStream defaultOf(Device device, DeviceContext context) {
        return new DeviceStream(device, context.driverStreams().defaultDriverStream(), Kind.OWN, null);
    }

    /** Stands for a driver stream as the origin of a buffer, and is never given to a user. */
    static DeviceStream unowned(Device device, DriverStream driverStream) {
        return new DeviceStream(device, driverStream, Kind.INTERNAL, null);
    }

    static DeviceStream pooled(Device device, DeviceContext context, StreamPriority priority) {
        DriverStream driverStream = context.driverStreams().take(priority);
        OpenHandles.Entry handleEntry = context.backendResources().openHandles().add("stream", device.id(), 0);
        return new DeviceStream(device, driverStream, Kind.OWN, () -> {
            context.driverStreams().giveBack(driverStream, priority);
            handleEntry.end();
        });
    }

    /** Makes a stream for a native capture, which nothing else has ever used. */
    static DeviceStream forCapture(Device device, DeviceContext context) {
        DriverStream driverStream = context.driverStreams().createPrivate();
        return new DeviceStream(
                device,
                driverStream,
                Kind.INTERNAL,
                () -> context.driverStreams().destroyPrivate(driverStream));
    }

    static DeviceStream borrowed(Device device, DeviceContext context, long handle, Runnable release) {
        DriverStream driverStream = context.driverStreams().borrow(handle);
        BorrowedResource borrowed = new BorrowedResource(context, "borrowed stream", 0, release);
        return new DeviceStream(device, driverStream, Kind.BORROWED, () -> {
            try {
                context.driverStreams().endBorrowing(driverStream);
            } finally {
                borrowed.endWithStream(context.backendResources());
            }
        });
    }

    /** Returns the device that the stream is on. */
    public Device device() {
        return device;
    }

    /**
     * Allocates device memory, whose contents are undefined, from the cache.
     *
     * @throws io.accelport.spi.OutOfDeviceMemoryException if it does not fit even after emptying the cache
     */
    public DeviceBuffer allocate(long bytes) {
        Capture capture = captureUnderWay();
        if (capture != null) {
            return Objects.requireNonNull(capture.allocate(() -> DeviceBuffer.allocate(this, bytes)));
        } else if (borrowed) {
            return call(unused -> DeviceBuffer.allocate(this, bytes));
        }
        // The use is not counted, since the allocator is told before a stream is destroyed.
        checkOpen();
        return DeviceBuffer.allocate(this, bytes);
    }

    /**
     * Allocates if that needs no wait: from the cache, or from the driver within the {@linkplain DeviceMemory#setBudget
     * budget}. It waits for no stream, gives no cached memory back, and calls neither the spill handler nor the observers,
     * so a server can queue or refuse a request. {@link #allocate} may still succeed where this finds nothing.
     *
     * @since 0.2
     */
    public Optional<DeviceBuffer> tryAllocate(long bytes) {
        Capture capture = captureUnderWay();
        if (capture != null) {
            return Optional.ofNullable(
                    capture.allocate(() -> DeviceBuffer.tryAllocate(this, bytes).orElse(null)));
        }
        return call(unused -> DeviceBuffer.tryAllocate(this, bytes));
    }

    /**
     * Wraps memory of this device that other code allocated, and that is ready for work queued on this stream from now
     * on. It is never cached or freed.
     *
     * @param release runs once, on another thread, after the buffer is closed and the work that uses it has finished; it
     *     does not run if this method throws
     */
    public DeviceBuffer borrow(long address, long bytes, Runnable release) {
        return call(unused -> DeviceBuffer.borrow(this, address, bytes, release));
    }

    /**
     * Allocates a buffer, and copies the remaining elements of {@code source} to it. The caller closes the result.
     *
     * @since 0.2
     */
    public DeviceBuffer upload(Buffer source) {
        DeviceBuffer buffer = allocate(new HostElements(source).bytes());
        try {
            copy(source, buffer);
            return buffer;
        } catch (RuntimeException | Error e) {
            buffer.close();
            throw e;
        }
    }

    /**
     * Returns a new buffer with the array's present contents. The caller closes the buffer.
     *
     * @since 0.2
     */
    public DeviceBuffer upload(byte[] source) {
        return upload(ByteBuffer.wrap(source));
    }

    /**
     * Returns a new buffer with the array's present contents. The caller closes the buffer.
     *
     * @since 0.2
     */
    public DeviceBuffer upload(short[] source) {
        return upload(ShortBuffer.wrap(source));
    }

    /**
     * Returns a new buffer with the array's present contents. The caller closes the buffer.
     *
     * @since 0.2
     */
    public DeviceBuffer upload(int[] source) {
        return upload(IntBuffer.wrap(source));
    }

    /**
     * Returns a new buffer with the array's present contents. The caller closes the buffer.
     *
     * @since 0.2
     */
    public DeviceBuffer upload(long[] source) {
        return upload(LongBuffer.wrap(source));
    }

    /**
     * Returns a new buffer with the array's present contents. The caller closes the buffer.
     *
     * @since 0.2
     */
    public DeviceBuffer upload(float[] source) {
        return upload(FloatBuffer.wrap(source));
    }

    /**
     * Returns a new buffer with the array's present contents. The caller closes the buffer.
     *
     * @since 0.2
     */
    public DeviceBuffer upload(double[] source) {
        return upload(DoubleBuffer.wrap(source));
    }

    /**
     * Copies a range to a buffer of any kind, starting at the buffer's position, and blocks until the data is there. The
     * position does not move.
     *
     * @since 0.2
     */
    public void download(DeviceSlice source, Buffer target) {
        refuseInCapture("download(), which blocks");
        copy(source, target);
        if (target.isDirect()) {
            synchronize();
        }
    }

    /**
     * Copies a range to host memory, and blocks until the data is there.
     *
     * @since 0.2
     */
    public void download(DeviceSlice source, HostSlice target) {
        refuseInCapture("download(), which blocks");
        copy(source, target);
        synchronize();
    }

    /**
     * Waits for the work queued so far, and returns a range's contents as a new array.
     *
     * @since 0.2
     */
    public byte[] downloadBytes(DeviceSlice source) {
        byte[] values = new byte[Bounds.arrayLength(source.size(), Byte.BYTES)];
        copy(source, values);
        return values;
    }

    /**
     * Waits for the work queued so far, and returns a range's contents as a new array.
     *
     * @since 0.2
     */
    public short[] downloadShorts(DeviceSlice source) {
        short[] values = new short[Bounds.arrayLength(source.size(), Short.BYTES)];
        copy(source, values);
        return values;
    }

    /**
     * Waits for the work queued so far, and returns a range's contents as a new array.
     *
     * @since 0.2
     */
    public int[] downloadInts(DeviceSlice source) {
        int[] values = new int[Bounds.arrayLength(source.size(), Integer.BYTES)];
        copy(source, values);
        return values;
    }

    /**
     * Waits for the work queued so far, and returns a range's contents as a new array.
     *
     * @since 0.2
     */
    public long[] downloadLongs(DeviceSlice source) {
        long[] values = new long[Bounds.arrayLength(source.size(), Long.BYTES)];
        copy(source, values);
        return values;
    }

    /**
     * Waits for the work queued so far, and returns a range's contents as a new array.
     *
     * @since 0.2
     */
    public float[] downloadFloats(DeviceSlice source) {
        float[] values = new float[Bounds.arrayLength(source.size(), Float.BYTES)];
        copy(source, values);
        return values;
    }

    /**
     * Waits for the work queued so far, and returns a range's contents as a new array.
     *
     * @since 0.2
     */
    public double[] downloadDoubles(DeviceSlice source) {
        double[] values = new double[Bounds.arrayLength(source.size(), Double.BYTES)];
        copy(source, values);
        return values;
    }

    /**
     * Returns a second handle for a buffer's memory, which behaves as if this stream had allocated it and comes after the
     * work that the buffer's own stream has queued on it. The memory goes back when both handles are closed. A library uses
     * this to hand over a buffer that it filled on a private stream.
     *
     * @throws BadArgumentException if the buffer is borrowed, or on another device
     * @since 0.2
     */
    public DeviceBuffer adopt(DeviceBuffer buffer) {
        return call(unused -> buffer.handleFor(this));
    }

    /** Queues setting each byte of a range. */
    public void fill(DeviceSlice target, byte value) {
        queue(
                Activity.FILL,
                target,
                capture -> capture.fill(target, value),
                unused -> Access.WRITE.use(
                        target,
                        driverStream,
                        address -> DeviceCopies.fill(driverStream, address, target.size(), value)));
    }

    /**
     * Queues a copy between ranges that do not overlap. One of them may be on another device, of any backend: the copy
     * then also comes after the work queued on the stream that this other buffer came from. Unless the two devices are
     * peers, it goes through the host and blocks.
     */
    public void copy(DeviceSlice source, DeviceSlice target) {
        queue(
                Activity.COPY,
                source,
                capture -> capture.copy(source, target),
                unused -> DeviceCopies.copy(driverStream, source, target));
    }

    /** Queues a copy to the device. With a host buffer of another backend, the data is captured as from an array. */
    public void copy(HostSlice source, DeviceSlice target) {
        queue(
                Activity.UPLOAD,
                source,
                capture -> capture.upload(source, target),
                unused -> new HostCopies(driverStream).upload(source, target));
    }

    /** Queues a copy from the device. With a host buffer of another backend, it blocks as for an array. */
    public void copy(DeviceSlice source, HostSlice target) {
        queue(
                Activity.DOWNLOAD,
                source,
                capture -> capture.download(source, target),
                unused -> new HostCopies(driverStream).download(source, target));
    }

    /** Copies a buffer's remaining elements, of any type, to the device. Its position does not move. */
    public void copy(Buffer source, DeviceSlice target) {
        queue(
                Activity.UPLOAD,
                source,
                capture -> capture.upload(source, target),
                unused -> new HostCopies(driverStream).upload(source, target));
    }

    /** Copies from the device to a buffer of any type, starting at its position, which does not move. */
    public void copy(DeviceSlice source, Buffer target) {
        queue(
                Activity.DOWNLOAD,
                source,
                capture -> capture.download(source, target),
                unused -> new HostCopies(driverStream).download(source, target));
    }

    /**
     * Copies all of a {@code java.lang.foreign.MemorySegment} of any size to the device. The data is captured before the
     * call returns, so the segment's arena may then be closed. The parameter is an object because Java 17 lacks the type.
     *
     * @throws BadArgumentException if the segment has been closed, or is confined to another thread
     * @throws io.accelport.spi.UnsupportedFeatureException before Java 22
     * @since 0.2
     */
    public void copyFromSegment(Object source, DeviceSlice target) {
        refuseInCapture("copyFromSegment()");
        HostSegment segment = new HostSegment(source);
        run(Activity.UPLOAD, segment, unused -> new HostCopies(driverStream).upload(segment, target));
    }

    /**
     * Copies from the device to the start of a {@code MemorySegment}, and blocks until the data is there. It throws as
     * {@link #copyFromSegment} does.
     *
     * @since 0.2
     */
    public void copyToSegment(DeviceSlice source, Object target) {
        refuseInCapture("copyToSegment()");
        run(
                Activity.DOWNLOAD,
                source,
                unused -> new HostCopies(driverStream).download(source, new HostSegment(target)));
    }

    /**
     * Copies all of a file, of any size, to the start of a range. The file has been read when the call returns.
     *
     * @throws BadArgumentException if the file is larger than the range, or is not a regular file
     * @since 0.2
     */
    public void copyFromFile(Path source, DeviceSlice target) throws IOException {
        if (Files.exists(source) && !Files.isRegularFile(source)) {
            throw new BadArgumentException(source + " is not a regular file.");
        }
        try (FileChannel file = FileChannel.open(source)) {
            long bytes = file.size();
            Bounds.checkFits(bytes, target.size());
            copyFromFile(file, 0, target.slice(0, bytes));
        }
    }

    /**
     * Fills a range with a file's bytes from a position on. They have been read when the call returns, and the channel's
     * own position does not move.
     *
     * @throws BadArgumentException if the file ends before the range is full
     * @since 0.2
     */
    public void copyFromFile(FileChannel source, long position, DeviceSlice target) throws IOException {
        refuseInCapture("copyFromFile()");
        enter();
        try {
            TracedCalls.run(
                    driverStream,
                    Activity.UPLOAD,
                    target,
                    () -> new HostCopies(driverStream).upload(source, position, target));
        } finally {
            exit();
        }
    }

    /** Queues a copy of an array, as it is now, to the device. */
    public void copy(byte[] source, DeviceSlice target) {
        copy(ByteBuffer.wrap(source), target);
    }

    /** Copies from the device to an array, and blocks until it is there. */
    public void copy(DeviceSlice source, byte[] target) {
        copy(source, ByteBuffer.wrap(target));
    }

    /** Queues a copy of an array, as it is now, to the device. */
    public void copy(short[] source, DeviceSlice target) {
        copy(ShortBuffer.wrap(source), target);
    }

    /** Copies from the device to an array, and blocks until it is there. */
    public void copy(DeviceSlice source, short[] target) {
        copy(source, ShortBuffer.wrap(target));
    }

    /** Queues a copy of an array, as it is now, to the device. */
    public void copy(int[] source, DeviceSlice target) {
        copy(IntBuffer.wrap(source), target);
    }

    /** Copies from the device to an array, and blocks until it is there. */
    public void copy(DeviceSlice source, int[] target) {
        copy(source, IntBuffer.wrap(target));
    }

    /** Queues a copy of an array, as it is now, to the device. */
    public void copy(long[] source, DeviceSlice target) {
        copy(LongBuffer.wrap(source), target);
    }

    /** Copies from the device to an array, and blocks until it is there. */
    public void copy(DeviceSlice source, long[] target) {
        copy(source, LongBuffer.wrap(target));
    }

    /** Queues a copy of an array, as it is now, to the device. */
    public void copy(float[] source, DeviceSlice target) {
        copy(FloatBuffer.wrap(source), target);
    }

    /** Copies from the device to an array, and blocks until it is there. */
    public void copy(DeviceSlice source, float[] target) {
        copy(source, FloatBuffer.wrap(target));
    }

    /** Queues a copy of an array, as it is now, to the device. */
    public void copy(double[] source, DeviceSlice target) {
        copy(DoubleBuffer.wrap(source), target);
    }

    /** Copies from the device to an array, and blocks until it is there. */
    public void copy(DeviceSlice source, double[] target) {
        copy(source, DoubleBuffer.wrap(target));
    }

    /**
     * Queues a kernel. Each argument is a {@link DeviceSlice}, which is checked and tracked as in a copy, or {@code null}
     * for a null address, a {@link KernelStructure}, a {@link KernelScalar}, or a {@code byte}, {@code short}, {@code int},
     * {@code long}, {@code float} or {@code double}. Its type must be that of the kernel's parameter, which is checked
     * wherever the {@linkplain Kernel#parameters parameters} are known.
     */
    public void launch(Kernel kernel, LaunchShape shape, @Nullable Object... arguments) {
        launch(kernel, shape, LaunchArguments.of(arguments));
    }

    /** Queues a kernel without making garbage. The arguments may be changed as soon as it returns. */
    public void launch(Kernel kernel, LaunchShape shape, LaunchArguments arguments) {
        Capture capture = captureUnderWay();
        if (capture != null) {
            capture.launch(kernel, shape, arguments.list());
            return;
        } else if (tracer.isOn()) {
            run(Activity.LAUNCH, kernel, unused -> Launches.launch(this, kernel, shape, arguments.list()));
            return;
        }
        Launches.launch(this, kernel, shape, arguments.list());
    }

    /**
     * Queues a graph's work, with the present value of each {@link KernelScalar}. Its buffers are tracked as in a copy.
     *
     * @since 0.2
     */
    public void launch(DeviceGraph graph) {
        refuseInCapture("the launch of another graph");
        if (tracer.isOn()) {
            run(Activity.GRAPH, graph, graph::replay);
            return;
        }
        enter();
        try {
            graph.replay(driverStream);
        } finally {
            exit();
        }
    }

    /**
     * Queues a matrix product, or a batch of them. Each matrix starts at the start of its range, which is checked and
     * tracked as in a copy. The vendor's BLAS computes it if that is installed, and otherwise a kernel of Accelport's; see
     * {@link Device#gemmImplementation}.
     *
     * @throws BadArgumentException if a matrix does not fit its range, or C overlaps A or B
     * @throws io.accelport.spi.UnsupportedFeatureException if the device has neither a library nor a kernel for it
     * @since 0.2
     */
    public void gemm(Gemm gemm, DeviceSlice a, DeviceSlice b, DeviceSlice c) {
        queue(
                Activity.GEMM,
                gemm,
                capture -> capture.gemm(gemm, a, b, c),
                unused -> DeviceGemm.of(context).queue(driverStream, gemm, a, b, c));
    }

    /**
     * Records the work that the calling thread queues in {@code body}, and runs none of it. That covers this stream and
     * each stream of the device that waits for captured work. Other threads use these streams as before.
     *
     * <p>Launches, matrix products, fills, copies within the device or with a {@link HostBuffer}, events and waits are
     * captured. Allocations come from a pool of the graph's own. Any other call on a captured stream, such as a blocking
     * wait, throws {@link io.accelport.spi.UnsupportedFeatureException} and changes nothing. Where the driver can capture,
     * native code's work on a {@link #nativeHandle} or {@link #libraryHandle} that the body asks for is captured too.
     *
     * @param body gets this stream
     * @since 0.2
     */
    public DeviceGraph capture(Consumer<? super DeviceStream> body) {
        return captureIn(null, body);
    }

    /**
     * As {@link #capture(Consumer)}, with allocations from a pool that other graphs may share. Graphs that were captured
     * on one stream then reuse each other's scratch memory, so a replay may overwrite the outputs of a graph that was
     * captured later.
     *
     * @since 0.2
     */
    public DeviceGraph capture(MemoryPool pool, Consumer<? super DeviceStream> body) {
        return captureIn(Objects.requireNonNull(pool, "pool"), body);
    }

    private DeviceGraph captureIn(@Nullable MemoryPool pool, Consumer<? super DeviceStream> body) {
        return tracer.get(
                Activity.CAPTURE, "", Span.NO_BYTES, device.id(), () -> call(unused -> Capture.run(this, pool, body)));
    }

    /**
     * Names the work that this stream is given until the range is closed, for the {@link Timeline} and for the vendor's
     * profiler. With neither, it makes no garbage and no driver call. A graph does not capture it.
     *
     * @since 0.2
     */
    public NamedRange range(String name) {
        return NamedRange.open(this, name);
    }

    /** Returns the stream's scratch memory. */
    public Workspace workspace() {
        Workspace known = workspace;
        if (known == null) {
            synchronized (driverStream) {
                known = workspace != null
                        ? workspace
                        : new Workspace(
                                this, context.backendResources().services().workspaceBytes());
                workspace = known;
            }
        }
        checkOpen();
        return known;
    }

    /**
     * Returns the handle of one of the vendor's libraries, by its name, whose work goes to this stream. It is made on first
     * use, and destroyed when the stream is closed.
     *
     * @throws io.accelport.spi.UnsupportedFeatureException if the backend does not know the library
     * @throws io.accelport.spi.BackendUnavailableException if the library is not installed
     */
    public long libraryHandle(String library) {
        Capture capture = captureUnderWay();
        if (capture != null) {
            return capture.forNativeCode("libraryHandle()").libraryHandle(library);
        }
        checkout.expose();
        return call(unused -> libraries().handleOf(library));
    }

    private StreamLibraries libraries() {
        synchronized (driverStream) {
            StreamLibraries known = libraries != null ? libraries : new StreamLibraries(this);
            libraries = known;
            return known;
        }
    }

    /** Opens a range, as the work queued so far leaves it, for a channel to read. It does not wait. */
    public Transfer prepareToSend(DeviceSlice source) {
        return Transfer.start(this, source, false);
    }

    /** Opens a range for a channel to write; see {@link Transfer#land}. It does not wait. */
    public Transfer prepareToReceive(DeviceSlice target) {
        return Transfer.start(this, target, true);
    }

    /**
     * Declares that native code is about to use a range on this stream, with the same effects as a copy has: the stream
     * comes after the work on it of the stream that allocated it, and the memory is not reused until the work that this
     * stream has queued by the buffer's close has finished.
     */
    public void recordUse(DeviceSlice slice) {
        Capture capture = captureUnderWay();
        if (capture != null) {
            capture.use(slice);
            return;
        }
        enter();
        try {
            slice.buffer().declareUse(driverStream);
        } finally {
            exit();
        }
    }

    /** Marks the end of the work queued so far. */
    public DeviceEvent record() {
        return call(unused -> new DeviceEvent(device, driverStream, false, captureUnderWay()));
    }

    /** As {@link #record}, and also takes the device's time for {@link DeviceEvent#elapsedSince}. */
    public DeviceEvent recordTimed() {
        refuseInCapture("recordTimed()");
        return call(unused -> new DeviceEvent(device, driverStream, true, null));
    }

    /**
     * Holds back later work on this stream until an event is reached. It blocks only for an event that the driver cannot
     * wait for, such as one of another backend.
     */
    public void waitFor(DeviceEvent event) {
        checkSameInstance(event.context(), event);
        if (!Captures.recordWait(this, event.capture())) {
            run(Activity.WAIT_FOR, event, event::holdBack);
        }
    }

    /** Holds back later work on this stream until the work queued on another so far has finished, as for an event. */
    public void waitFor(DeviceStream other) {
        checkSameInstance(other.context, other);
        other.checkOpen();
        if (!Captures.recordWait(this, other.captureUnderWay())) {
            run(Activity.WAIT_FOR, other, unused -> driverStream.waitFor(other.driverStream));
        }
    }

    /** Tells whether all queued work has finished. Never blocks. */
    public boolean isIdle() {
        refuseInCapture("isIdle()");
        boolean idle = call(DriverStream::isIdle);
        if (idle) {
            driverStream.pending().afterPoll();
        }
        return idle;
    }

    /** Blocks until the work queued so far has finished. A virtual thread gives up its carrier meanwhile. */
    public void synchronize() {
        refuseInCapture("synchronize(), which blocks");
        run(Activity.SYNCHRONIZE, this, DriverStream::synchronize);
        driverStream.afterWait();
    }

    /**
     * Returns a future for the work queued so far, which fails if the device does. Stages that depend on it may block and
     * may call Accelport. Cancelling it does not stop the work.
     */
    public CompletableFuture<@Nullable Void> completion() {
        refuseInCapture("completion()");
        return call(unused -> {
            try {
                return driverStream.completion();
            } catch (AccelportException e) {
                return CompletableFuture.failedFuture(e);
            }
        });
    }

    /** Makes this stream, and its device, current on the calling thread until the guard is closed. */
    public Guard guard() {
        checkOpen();
        return device.guards().enter(device, context, this);
    }

    /** Returns the driver's handle, for native code to queue work on until the stream is closed. */
    public long nativeHandle() {
        Capture capture = captureUnderWay();
        if (capture != null) {
            return capture.forNativeCode("nativeHandle()").nativeHandle();
        }
        checkOpen();
        context.driver().checkUsable();
        checkout.expose();
        return driverStream.handle();
    }

    /**
     * Gives the stream back to its device's pool without waiting; its work still runs and its buffers stay valid. Only
     * a borrowed stream, or one that has library handles, is waited for. A default stream stays open.
     */
    @Override
    public void close() {
        if (giveBack != null) {
            markClosed();
        }
    }

    DriverStream driverStream() {
        return driverStream;
    }

    DeviceContext context() {
        return context;
    }

    Tracer tracer() {
        return tracer;
    }

    DriverStream.Checkout checkout() {
        return checkout;
    }

    @Nullable
    LaunchSeat launchSeat() {
        return launchSeat;
    }

    /** Starts a use, until whose end the driver stream goes to nobody else. A default stream needs no count. */
    void enter() {
        if (giveBack != null) {
            acquire();
        }
    }

    /** Starts a use, unless the stream has been closed or belongs to no user. */
    boolean tryEnter() {
        return giveBack == null ? driverStream == context.driverStreams().defaultDriverStream() : tryAcquire();
    }

    void exit() {
        if (giveBack != null) {
            release();
        }
    }

    /** Returns the calling thread's capture, if this stream is part of it. */
    @Nullable
    Capture captureUnderWay() {
        Capture capture = device.captures().of(this);
        if (capture != null) {
            checkOpen();
        }
        return capture;
    }

    void refuseInCapture(String operation) {
        if (captureUnderWay() != null) {
            throw Capture.refusal(operation);
        }
    }

    private void queue(Activity activity, Object subject, Consumer<Capture> record, Consumer<DriverStream> use) {
        Capture capture = captureUnderWay();
        if (capture != null) {
            record.accept(capture);
        } else {
            run(activity, subject, use);
        }
    }

    private <R> R call(Function<DriverStream, R> use) {
        enter();
        try {
            return use.apply(driverStream);
        } finally {
            exit();
        }
    }

    private void run(Activity activity, Object subject, Consumer<DriverStream> use) {
        enter();
        try {
            if (tracer.isOn()) {
                TracedCalls.run(driverStream, activity, subject, () -> use.accept(driverStream));
            } else {
                use.accept(driverStream);
            }
        } finally {
            exit();
        }
    }

    private void checkSameInstance(DeviceContext other, Object handle) {
        if (other.backendResources().services() != context.backendResources().services()) {
            throw new BadArgumentException("The " + handle + " belongs to another Accelport instance.");
        }
    }

    @Override
    boolean deferToLaunch() {
        return launchSeat != null && launchSeat.defer(this, this::end);
    }

    @Override
    void dispose() {
        try {
            if (workspace != null) {
                workspace.discard(0);
            }
            if (libraries != null) {
                libraries.destroy();
            }
        } finally {
            Objects.requireNonNull(giveBack).run();
        }
    }

    @Override
    public String toString() {
        return driverStream.toString();
    }
}
