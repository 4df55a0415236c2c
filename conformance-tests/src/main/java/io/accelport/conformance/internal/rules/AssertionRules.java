package io.accelport.conformance.internal.rules;

import io.accelport.conformance.internal.rig.Bytes;
import io.accelport.conformance.internal.rig.Expect;
import io.accelport.conformance.internal.rig.Rig;
import io.accelport.spi.HostRegion;
import io.accelport.spi.kernel.AssertionMemory;

final class AssertionRules {
    static final Chapter CHAPTER = Chapter.of(
            "Assertion memory",
            new Rule(
                    "D1",
                    "Assertion memory has room for every record, is aligned for atomics, and has one device address",
                    AssertionRules::layout),
            new Rule(
                    "D2",
                    "Kernels and the host see each other's writes to assertion memory, with no copy",
                    AssertionRules::shared));

    private AssertionRules() {}

    private static long allocate(Rig rig) {
        AssertionMemory memory = rig.capability(AssertionMemory.class);
        long address = memory.allocateAssertions(0);
        rig.device().session().atEnd(() -> memory.freeAssertions(0, address));
        Ranges.expectAligned(address, Integer.BYTES);
        return address;
    }

    private static void layout(Rig rig) {
        AssertionMemory memory = rig.capability(AssertionMemory.class);
        Ranges onHost = new Ranges();
        Ranges onDevice = new Ranges();
        for (int i = 0; i < 3; i++) {
            long address = onHost.add(allocate(rig), AssertionMemory.BYTES);
            long forKernels = memory.assertionsOnDevice(0, address);
            Ranges.expectAligned(forKernels, Integer.BYTES);
            onDevice.add(forKernels, AssertionMemory.BYTES);
            Expect.same("the address on the device", forKernels, memory.assertionsOnDevice(0, address));
        }
    }

    private static void shared(Rig rig) {
        AssertionMemory memory = rig.capability(AssertionMemory.class);
        SelfTestKernel kernel = new SelfTestKernel(rig);
        long address = allocate(rig);
        long forKernels = memory.assertionsOnDevice(0, address);
        byte[] bytes = Bytes.pattern(2, AssertionMemory.BYTES);
        HostRegion region = Bytes.put(HostRegion.at(address, bytes.length), bytes);
        kernel.invert(rig.device().newStream(), SelfTestKernel.ONE_BLOCK, forKernels, bytes.length);
        rig.device().settle();
        Expect.bytes("the host to read what a kernel made of its bytes", Bytes.inverted(bytes), Bytes.of(region));
    }
}
