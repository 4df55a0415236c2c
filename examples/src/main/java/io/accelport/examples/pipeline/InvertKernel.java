package io.accelport.examples.pipeline;

import io.accelport.runtime.Device;
import io.accelport.spi.UnsupportedFeatureException;
import io.accelport.spi.kernel.JavaKernel;
import io.accelport.spi.kernel.KernelImage;
import io.accelport.spi.kernel.Kernels;
import io.accelport.spi.kernel.LaunchShape;
import java.nio.ByteBuffer;
import java.util.Map;

/** The one part of the pipeline that differs between backends: a kernel that inverts a count of bytes at an address. */
record InvertKernel(KernelImage image, String name, LaunchShape shape) {
    private static final String OPENCL = """
            kernel void invert(global uchar *bytes, long count) {
                long share = (count + get_global_size(0) - 1) / get_global_size(0);
                long end = min(count, share * (long) (get_global_id(0) + 1));
                for (long i = share * get_global_id(0); i < end; i++) {
                    bytes[i] = ~bytes[i];
                }
            }
            """;

    static InvertKernel forDevice(Device device) {
        return switch (device.id().type().name()) {
            case "host" ->
                new InvertKernel(
                        KernelImage.ofJava(Map.of("invert", InvertKernel::onHost)), "invert", LaunchShape.grid(8));
            case "opencl" ->
                new InvertKernel(
                        KernelImage.ofSource(OPENCL),
                        "invert",
                        LaunchShape.grid(64).withBlock(64));
            // A plugin's self-test kernel does the same job, which for CUDA is PTX and so needs no compiler.
            default ->
                new InvertKernel(
                        shippedWith(device),
                        Kernels.SELF_TEST_KERNEL,
                        LaunchShape.grid(1024).withBlock(256));
        };
    }

    private static void onHost(JavaKernel.Invocation call) {
        long count = call.longArgument(1);
        long start = count * call.block(0) / call.shape().gridX();
        long end = count * (call.block(0) + 1) / call.shape().gridX();
        ByteBuffer bytes = call.buffer(0).window(start, (int) (end - start));
        for (int i = 0; i < bytes.limit(); i++) {
            bytes.put(i, (byte) ~bytes.get(i));
        }
    }

    private static KernelImage shippedWith(Device device) {
        return device.withCapability(Kernels.class, Kernels::selfTestImage)
                .orElseThrow(() -> new UnsupportedFeatureException(
                        "This example has no kernel for " + device + ": that needs the vendor's compiler."));
    }
}
