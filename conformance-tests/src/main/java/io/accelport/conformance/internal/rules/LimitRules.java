package io.accelport.conformance.internal.rules;

import io.accelport.conformance.internal.rig.Bench;
import io.accelport.conformance.internal.rig.Bytes;
import io.accelport.conformance.internal.rig.Expect;
import io.accelport.conformance.internal.rig.Inapplicable;
import io.accelport.conformance.internal.rig.Rig;
import io.accelport.spi.BadArgumentException;
import io.accelport.spi.DeviceProperties;
import io.accelport.spi.OutOfDeviceMemoryException;
import io.accelport.spi.kernel.KernelImage;
import io.accelport.spi.kernel.LaunchShape;
import java.util.List;

final class LimitRules {
    static final Chapter CHAPTER = Chapter.of(
            "Device limits",
            new Rule(
                    "N1",
                    "An architecture is one word, so that it can be a kernel image's target",
                    LimitRules::architecture),
            new Rule(
                    "N2",
                    "An allocation above the largest one throws `OutOfDeviceMemoryException`",
                    LimitRules::largestAllocation),
            new Rule(
                    "N3",
                    "A kernel's largest block runs, and a block above the device's limit throws `BadArgumentException`",
                    LimitRules::largestBlock),
            new Rule(
                    "N4",
                    "A launch can have all of the device's shared memory, and more throws `BadArgumentException`",
                    LimitRules::dynamicShared),
            new Rule(
                    "N5",
                    "A `local` array above that limit throws `BadArgumentException` when it is built or launched",
                    LimitRules::staticShared));

    private LimitRules() {}

    private static DeviceProperties properties(Rig rig) {
        return rig.session().guard().properties(0);
    }

    private static Inapplicable unreported(String limit) {
        return new Inapplicable("The plugin reports no " + limit + ".");
    }

    private static void architecture(Rig rig) {
        String name = properties(rig).architecture().orElseThrow(() -> unreported("architecture"));
        Expect.that(name.matches("[\\w.-]+"), "one word for the architecture", "it is '" + name + "'");
    }

    private static void largestAllocation(Rig rig) {
        long largest = properties(rig).maxAllocationBytes().orElseThrow(() -> unreported("largest allocation"));
        Bench device = rig.device();
        // No device has half of what a long can count.
        long bytes = Math.min(largest, Long.MAX_VALUE / 2) + (2 << 20);
        Expect.refusal(
                OutOfDeviceMemoryException.class, "allocating " + bytes + " bytes", () -> device.allocate(bytes));
        device.expectWorking("after an allocation that is too large");
    }

    private static void largestBlock(Rig rig) {
        int ofDevice = properties(rig).maxBlockThreads().orElseThrow(() -> unreported("largest block"));
        SelfTestKernel kernel = new SelfTestKernel(rig);
        int ofKernel = kernel.kernels.maxBlockThreads(0, kernel.handle).orElse(ofDevice);
        Expect.that(
                ofKernel > 0 && ofKernel <= ofDevice,
                "a kernel's largest block to be from 1 to the device's " + ofDevice + " threads",
                "it has " + ofKernel);
        Bench device = rig.device();
        byte[] bytes = Bytes.pattern(3, 10_000);
        long address = device.holding(bytes);
        kernel.invert(device.defaultStream(), LaunchShape.grid(1).withBlock(ofKernel), address, bytes.length);
        Expect.refusal(
                BadArgumentException.class,
                "a block of more than " + ofDevice + " threads",
                () -> kernel.invert(
                        device.defaultStream(), LaunchShape.grid(1).withBlock(ofDevice, 2, 1), address, bytes.length));
        device.expect("only the launch that fits to run", address, Bytes.inverted(bytes));
    }

    private static void dynamicShared(Rig rig) {
        int most = properties(rig).maxSharedBytes().orElseThrow(() -> unreported("limit on shared memory"));
        KernelImage image = KernelImage.ofPortable("""
                kernel void last_byte(global int *out, local uchar *bytes) {
                    if (get_local_id(0) == 0) bytes[out[0]] = 42;
                    barrier(CLK_LOCAL_MEM_FENCE);
                    if (get_local_id(0) == 1) out[1] = bytes[out[0]];
                }
                """);
        PortableKernel kernel = new PortableKernel(rig, image, "last_byte");
        Bench device = rig.device();
        long out = device.holding(SubsetProgram.bytesOf(List.of(most - 1, 0)));
        ArgumentArray arguments = new ArgumentArray().address(out, 2L * Integer.BYTES);
        LaunchShape shape = LaunchShape.grid(1).withBlock(2);
        Expect.refusal(
                BadArgumentException.class,
                "a launch with more than " + most + " shared bytes",
                () -> kernel.run(shape.withSharedBytes(most + 1), arguments));
        kernel.run(shape.withSharedBytes(most), arguments);
        device.expect("the last shared byte to keep its value", out, SubsetProgram.bytesOf(List.of(most - 1, 42)));
    }

    private static void staticShared(Rig rig) {
        int most = properties(rig).maxSharedBytes().orElseThrow(() -> unreported("limit on shared memory"));
        PortableKernel.compiler(rig);
        KernelImage image = KernelImage.ofPortable("""
                        kernel void oversized(global int *out) {
                            local int words[WORDS];
                            words[out[get_local_id(0)]] = out[1];
                            barrier(CLK_LOCAL_MEM_FENCE);
                            out[0] = words[out[1]];
                        }
                        """).withConstant("WORDS", most / 2);
        Bench device = rig.device();
        int bytes = 2 * Integer.BYTES;
        ArgumentArray arguments = new ArgumentArray().address(device.holding(new byte[bytes]), bytes);
        Expect.refusal(
                BadArgumentException.class,
                "a kernel with twice the " + most + " bytes of shared memory",
                () -> new PortableKernel(rig, image, "oversized").run(LaunchShape.grid(1), arguments));
        device.expectWorking("after a kernel that does not fit");
    }
}
