package io.accelport.plugin.opencl;

import static io.accelport.spi.kernel.AssertionMemory.TEXT_BYTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.accelport.plugin.opencl.Arguments.Address;
import io.accelport.plugin.support.Scratch;
import io.accelport.spi.Backend;
import io.accelport.spi.BadArgumentException;
import io.accelport.spi.HostRegion;
import io.accelport.spi.kernel.AssertionMemory;
import io.accelport.spi.kernel.KernelImage;
import io.accelport.spi.kernel.Kernels;
import io.accelport.spi.kernel.LaunchShape;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class OpenClKernelsTest {
    private static final int DEVICE = 1;
    private static final int BYTES = 4096;
    private static final LaunchShape ONE = LaunchShape.grid(1);
    private static final String KERNELS = """
            #include "accelport_assert.h"
            __kernel void bounded(__global int *out, int size, ACCELPORT_ASSERT_PARAMETERS) {
                int i = get_global_id(0) + get_global_id(1) * get_global_size(0);
                ACCELPORT_ASSERT(i < size);
                out[i] = 1;
            }
            __kernel void widen(__global double *out, char a, short b, int c, long d, float e, double f) {
                out[0] = a; out[1] = b; out[2] = c; out[3] = d; out[4] = e; out[5] = f;
            }
            __kernel void reverse(__local int *tile, __global int *out) {
                int i = get_local_id(0);
                tile[i] = get_global_id(0);
                barrier(CLK_LOCAL_MEM_FENCE);
                out[get_global_id(0)] = tile[get_local_size(0) - 1 - i];
            }
            __kernel void shape(__global int *out) {
                for (int axis = 0; axis < 3; axis++) {
                    out[axis] = get_num_groups(axis);
                    out[3 + axis] = get_local_size(axis);
                }
            }
            """;

    private final Deque<Runnable> cleanUp = new ArrayDeque<>();
    private Backend backend;
    private Kernels kernels;
    private long stream;
    private Address out;

    @BeforeEach
    void open() {
        backend = Pocl.open();
        cleanUp.push(backend::close);
        kernels = backend.capability(Kernels.class).orElseThrow();
        stream = backend.streams().defaultStream(DEVICE);
        out = new Address(backend.memory().allocate(DEVICE, BYTES));
        cleanUp.push(() -> backend.memory().free(DEVICE, out.value(), BYTES));
        backend.memory().fill(DEVICE, stream, out.value(), BYTES, (byte) 0);
    }

    @AfterEach
    void close() {
        cleanUp.forEach(Runnable::run);
    }

    private long kernel(KernelImage image, String name) {
        long module = kernels.loadModule(DEVICE, image);
        cleanUp.push(() -> kernels.unloadModule(DEVICE, module));
        long kernel = kernels.findKernel(DEVICE, module, name);
        cleanUp.push(() -> kernels.releaseKernel(DEVICE, kernel));
        return kernel;
    }

    private long kernel(String name) {
        return kernel(KernelImage.ofSource(KERNELS), name);
    }

    private ByteBuffer run(long kernel, LaunchShape shape, Object... arguments) {
        kernels.launch(DEVICE, stream, kernel, shape, Arguments.of(arguments));
        ByteBuffer result = ByteBuffer.allocateDirect(BYTES).order(ByteOrder.nativeOrder());
        backend.memory().download(DEVICE, stream, out.value(), HostRegion.of(result));
        backend.streams().synchronizeStream(DEVICE, stream);
        return result;
    }

    private static int[] ints(ByteBuffer buffer, int offset, int count) {
        return IntStream.range(0, count).map(i -> buffer.getInt(offset + 4 * i)).toArray();
    }

    private HostRegion assertionMemory() {
        AssertionMemory memory = backend.capability(AssertionMemory.class).orElseThrow();
        HostRegion region = HostRegion.at(memory.allocateAssertions(DEVICE), AssertionMemory.BYTES);
        cleanUp.push(() -> memory.freeAssertions(DEVICE, region.address()));
        region.window(0, AssertionMemory.BYTES).put(new byte[AssertionMemory.BYTES]);
        return region;
    }

    @Test
    void everyKindOfArgumentArrives() {
        ByteBuffer result = run(kernel("widen"), ONE, out, (byte) -1, (short) -300, -70_000, -(1L << 40), 0.5f, -0.25);
        double[] values = new double[6];
        result.asDoubleBuffer().get(values);
        assertThat(values).containsExactly(-1, -300, -70_000, -0x1p40, 0.5, -0.25);
    }

    @Test
    void aGridOfBlocksBecomesWorkGroups() {
        ByteBuffer result = run(kernel("shape"), LaunchShape.grid(2, 3, 4).withBlock(5, 6, 7), out);
        assertThat(ints(result, 0, 6)).containsExactly(2, 3, 4, 5, 6, 7);
    }

    @Test
    void sharedMemoryGoesToTheLocalParameter() {
        ByteBuffer result =
                run(kernel("reverse"), LaunchShape.grid(2).withBlock(4).withSharedBytes(16), out);
        assertThat(ints(result, 0, 8)).containsExactly(3, 2, 1, 0, 7, 6, 5, 4);
    }

    @Test
    void aLaunchThatDoesNotFitItsKernelIsRefusedWithTheCause() {
        long shape = kernel("shape");
        long reverse = kernel("reverse");
        run(shape, ONE, out);
        expectRefusal("takes 1 arguments, but the launch has 0", shape, ONE);
        expectRefusal("takes a pointer", shape, ONE, 12_345L);
        expectRefusal("no clusters", shape, ONE.withClusters(1), out);
        expectRefusal("__local", shape, ONE.withSharedBytes(4), out);
        expectRefusal("__local", reverse, ONE, out);
        expectRefusal("bytes of local memory", reverse, ONE.withSharedBytes(1 << 30), out);
        expectRefusal("CL_INVALID_WORK_", shape, ONE.withBlock(1 << 20), out);
        long bounded = kernel("bounded");
        expectRefusal("takes a number", bounded, ONE, out, out, out, 0);
        expectRefusal("Argument 1 is of the kind INT64", bounded, ONE, out, 1L, out, 0);
        assertThat(run(shape, LaunchShape.grid(9), out).getInt(0)).isEqualTo(9);
    }

    private void expectRefusal(String cause, long kernel, LaunchShape shape, Object... arguments) {
        assertThatThrownBy(() -> run(kernel, shape, arguments))
                .isInstanceOf(BadArgumentException.class)
                .hasMessageContaining(cause);
    }

    @Test
    void aBuildErrorShowsTheLogWithTheUsersLineNumbers() {
        String source = "\uFEFF#include <accelport_assert.h> // for later\r\n\r\n__kernel void k() { déjà = 1; }\r\n";
        assertThatThrownBy(() -> kernel(KernelImage.ofSource(source), "k"))
                .isInstanceOf(BadArgumentException.class)
                .hasMessageContainingAll("opencl:1", "kernel.cl:3:", "undeclared identifier 'déjà'");
    }

    @Test
    void buildOptionsReachTheCompiler() {
        String source = "__kernel void k(__global int *out) { *out = ANSWER; }";
        assertThat(run(kernel(KernelImage.ofSource(source, "-DANSWER=42"), "k"), ONE, out)
                        .getInt(0))
                .isEqualTo(42);
        assertThatThrownBy(() -> kernel(KernelImage.ofSource(source, "--no-such-option"), "k"))
                .isInstanceOf(BadArgumentException.class)
                .hasMessageContaining("--no-such-option");
    }

    @Test
    void aWrongNameIsAnsweredWithTheModulesKernels() {
        assertThatThrownBy(() -> kernel("wden")).hasMessageContainingAll("'wden'", "widen", "reverse");
    }

    @Test
    void aFailedAssertionRecordsItsTextLineLaunchBlockAndThread() {
        HostRegion memory = assertionMemory();
        LaunchShape shape = LaunchShape.grid(3, 2, 1).withBlock(4, 5, 1);
        ByteBuffer result = run(kernel("bounded"), shape, out, 119, new Address(memory.address()), 77);

        long record = memory.address() + Integer.BYTES;
        ByteBuffer bytes = memory.window(0, AssertionMemory.BYTES);
        assertThat(bytes.getInt(0)).isEqualTo(1);
        assertThat(Scratch.stringAt(record)).isEqualTo("i < size");
        assertThat(Scratch.stringAt(record + TEXT_BYTES)).isEqualTo("kernel.cl");
        assertThat(Scratch.stringAt(record + 2 * TEXT_BYTES)).isEqualTo("bounded");
        assertThat(ints(bytes, Integer.BYTES + 3 * TEXT_BYTES, 8)).containsExactly(4, 77, 2, 1, 0, 3, 4, 0);
        assertThat(ints(result, 4 * 118, 2)).containsExactly(1, 0);
    }

    @Test
    void failuresBeyondTheLastRecordAreOnlyCounted() {
        HostRegion memory = assertionMemory();
        run(kernel("bounded"), LaunchShape.grid(25), out, 0, new Address(memory.address()), 5);
        ByteBuffer bytes = memory.window(0, AssertionMemory.BYTES);
        assertThat(bytes.getInt(0)).isEqualTo(25);
        assertThat(ints(bytes, AssertionMemory.BYTES - 8 * Integer.BYTES, 2)).containsExactly(4, 5);
    }

    @Test
    void withAssertionsOffTheThreadStillLeaves() {
        ByteBuffer result = run(kernel("bounded"), LaunchShape.grid(3), out, 2, new Address(0), 0);
        assertThat(ints(result, 0, 3)).containsExactly(1, 1, 0);
    }
}
