package io.accelport.doubles;

import static io.accelport.doubles.Calls.OUT;

import com.sun.jna.Memory;
import com.sun.jna.Pointer;
import com.sun.jna.Structure;
import java.util.Arrays;

/** A fake driver with device 0 current on the calling thread, and each vendor's spelling of the calls that all of them have. */
final class Rig implements AutoCloseable {
    /** A handle of 64 bytes that is passed by value. */
    @Structure.FieldOrder("bytes")
    public static final class Bytes64 extends Structure implements Structure.ByValue {
        public byte[] bytes = new byte[64];
    }

    final DriverDouble driver;
    final Calls calls;

    /** The library with contexts, modules and virtual memory, which only for BANG is another one. */
    final Calls lower;

    private final Vendor vendor;

    Rig(Vendor vendor) {
        this(DriverDouble.builder(vendor));
    }

    Rig(DriverDouble.Builder builder) {
        driver = builder.build();
        vendor = driver.vendor();
        calls = new Calls(driver.library());
        lower = vendor == Vendor.BANG ? new Calls(driver.library("libcndrv.so")) : calls;
        lower.ok(spelled("cuInit", "hipInit", "cnInit", "aclInit"), 0L);
        bind(0);
    }

    <T> T spelled(T cuda, T hip, T bang, T npu) {
        return switch (vendor) {
            case CUDA -> cuda;
            case HIP -> hip;
            case BANG -> bang;
            case NPU -> npu;
        };
    }

    void bind(int device) {
        switch (vendor) {
            case CUDA -> calls.ok("cuCtxSetCurrent", calls.ok("cuDevicePrimaryCtxRetain", OUT, device));
            case HIP -> calls.ok("hipSetDevice", device);
            case NPU -> calls.ok("aclrtSetDevice", device);
            case BANG -> {
                calls.ok("cnrtSetDevice", device);
                long handle = lower.ok("cnDeviceGet", OUT, device);
                lower.ok("cnCtxSetCurrent", lower.ok("cnSharedContextAcquire", OUT, handle));
            }
        }
    }

    String allocator() {
        return spelled("cuMemAlloc_v2", "hipMalloc", "cnrtMalloc", "aclrtMalloc");
    }

    long allocate(long bytes) {
        return calls.ok(allocator(), OUT, bytes, 0);
    }

    long holding(byte... contents) {
        long address = allocate(contents.length);
        driver.write(address, contents);
        return address;
    }

    int free(long address) {
        return calls.status(spelled("cuMemFree_v2", "hipFree", "cnrtFree", "aclrtFree"), address);
    }

    long newStream() {
        return calls.ok(
                spelled("cuStreamCreate", "hipStreamCreateWithFlags", "cnrtQueueCreate", "aclrtCreateStream"), OUT, 1);
    }

    int synchronize(long stream) {
        return calls.status(
                spelled("cuStreamSynchronize", "hipStreamSynchronize", "cnrtQueueSync", "aclrtSynchronizeStream"),
                stream);
    }

    int fill(long stream, long address, int value, long bytes) {
        return vendor == Vendor.NPU
                ? calls.status("aclrtMemsetAsync", address, bytes, value, bytes, stream)
                : calls.status(
                        spelled("cuMemsetD8Async", "hipMemsetAsync", "cnrtMemsetAsync", ""),
                        address,
                        value,
                        bytes,
                        stream);
    }

    int copy(long stream, long target, long source, long bytes) {
        return switch (vendor) {
            case CUDA -> calls.status("cuMemcpyDtoDAsync_v2", target, source, bytes, stream);
            case HIP -> calls.status("hipMemcpyAsync", target, source, bytes, 3, stream);
            case BANG -> calls.status("cnrtMemcpyAsync_V3", target, source, bytes, stream, 1);
            case NPU -> calls.status("aclrtMemcpyAsync", target, bytes, source, bytes, 3, stream);
        };
    }

    long recordEvent(long stream) {
        String create = spelled(
                "cuEventCreate",
                "hipEventCreateWithFlags",
                "cnrtNotifierCreateWithFlags",
                "aclrtCreateEventExWithFlag");
        long event = calls.ok(create, OUT, spelled(0, 0, 0, 9));
        calls.ok(spelled("cuEventRecord", "hipEventRecord", "cnrtPlaceNotifier", "aclrtRecordEvent"), event, stream);
        return event;
    }

    void waitFor(long stream, long event) {
        if (vendor == Vendor.BANG) {
            calls.ok("cnrtQueueWaitNotifier", event, stream, 0);
        } else {
            calls.ok(spelled("cuStreamWaitEvent", "hipStreamWaitEvent", "", "aclrtStreamWaitEvent"), stream, event, 0);
        }
    }

    long kernel(byte[] image, String name) {
        long module = switch (vendor) {
            case CUDA, HIP -> calls.ok(spelled("cuModuleLoadData", "hipModuleLoadData", "", ""), OUT, image);
            case BANG -> lower.ok("cnModuleLoadFatBinary", image, OUT);
            case NPU -> calls.ok("aclrtBinaryLoadFromData", image, (long) image.length, 0L, OUT);
        };
        return switch (vendor) {
            case CUDA, HIP ->
                calls.ok(spelled("cuModuleGetFunction", "hipModuleGetFunction", "", ""), OUT, module, name);
            case BANG, NPU ->
                lower.ok(spelled("", "", "cnModuleGetKernel", "aclrtBinaryGetFunction"), module, name, OUT);
        };
    }

    /** Launches three blocks, with one pointer for each argument. */
    void launch(long stream, long kernel, long... arguments) {
        try (Memory values = new Memory(8L * arguments.length)) {
            values.write(0, arguments, 0, arguments.length);
            long[] pointers = new long[arguments.length];
            Arrays.setAll(pointers, index -> Pointer.nativeValue(values) + 8L * index);
            switch (vendor) {
                case CUDA, HIP ->
                    calls.ok(
                            spelled("cuLaunchKernel", "hipModuleLaunchKernel", "", ""),
                            kernel,
                            3,
                            1,
                            1,
                            1,
                            1,
                            1,
                            0,
                            stream,
                            pointers,
                            0L);
                case BANG -> lower.ok("cnInvokeKernel", kernel, 3, 1, 1, 1, 0, stream, pointers, 0L);
                case NPU -> calls.ok("aclrtLaunchKernelWithArgsArray", kernel, 3, stream, 0L, pointers);
            }
        }
    }

    @Override
    public void close() {
        driver.close();
        if (vendor == Vendor.BANG) {
            lower.close();
        }
        calls.close();
    }
}
