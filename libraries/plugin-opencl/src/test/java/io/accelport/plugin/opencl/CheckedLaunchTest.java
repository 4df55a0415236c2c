package io.accelport.plugin.opencl;

import static io.accelport.spi.kernel.LaunchShape.grid;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.accelport.runtime.Accelport;
import io.accelport.runtime.Device;
import io.accelport.runtime.DeviceBuffer;
import io.accelport.runtime.DeviceStream;
import io.accelport.runtime.Kernel;
import io.accelport.runtime.KernelModule;
import io.accelport.runtime.KernelStructure;
import io.accelport.spi.BadArgumentException;
import io.accelport.spi.DeviceKind;
import io.accelport.spi.DeviceProperties;
import io.accelport.spi.kernel.KernelImage;
import io.accelport.spi.kernel.KernelImage.Form;
import io.accelport.spi.kernel.LaunchShape;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** Launches as a user makes them, on a real driver. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class CheckedLaunchTest {
    private static final String SOURCE = """
            typedef float real;
            typedef uint count;
            typedef struct { char tag; double weight; short parts[3]; } item;
            struct table { int cells[300]; };
            enum mode { ADD, SUBTRACT };

            kernel void set(global float *out, float value) { out[0] = value; }
            kernel void own(global float *out, real a, count b, enum mode c, item d, struct table e, float3 f) {
                out[0] = a; out[1] = b; out[2] = c; out[3] = d.tag; out[4] = d.weight; out[5] = d.parts[2];
                out[6] = e.cells[299]; out[7] = f.z;
            }
            kernel void constants(global float *out) {
                out[0] = WHOLE; out[1] = 1-NEGATIVE; out[2] = WIDE >> 60; out[3] = REAL; out[4] = FLAG;
                out[5] = sizeof(TYPE); out[6] = sizeof(LEAST); out[7] = LEAST;
            }
            kernel void wide(global float4 *out) { out[0] = 1; }
            kernel void image(global float *out, read_only image2d_t picture) { out[0] = 1; }
            __attribute__((reqd_work_group_size(4, 1, 1))) kernel void fixed(global float *out) { out[0] = 1; }

            #define REVERSE(tile) tile[get_local_id(0)] = out[0]; barrier(CLK_LOCAL_MEM_FENCE); out[1] = tile[at];
            kernel void oversized(global float *out, int at) { local float tile[LOCAL_BYTES / 4 + 1024]; REVERSE(tile) }
            kernel void full(global float *out, int at) { local float tile[LOCAL_BYTES / 4]; REVERSE(tile) }
            kernel void both(global float *out, int at, local float *more) {
                local float tile[LOCAL_BYTES / 8];
                REVERSE(tile) REVERSE(more)
            }
            """;

    private Accelport port;
    private Device device;
    private DeviceStream stream;
    private DeviceBuffer out;
    private KernelModule module;
    private int localBytes;

    @BeforeAll
    void open() {
        Pocl.require();
        port = Accelport.open(options -> options.onLeak(leak -> {}));
        device = port.device("opencl:0");
        stream = device.newStream();
        out = stream.allocate(32);
        localBytes = device.properties().maxSharedBytes().orElseThrow();
        module = device.loadModule(KernelImage.ofPortable(SOURCE)
                .withConstant("WHOLE", 7)
                .withConstant("NEGATIVE", -2)
                .withConstant("WIDE", Long.MIN_VALUE)
                .withConstant("REAL", 1e-10f)
                .withConstant("FLAG", true)
                .withConstant("TYPE", "unsigned short")
                .withConstant("LEAST", Integer.MIN_VALUE)
                .withConstant("LOCAL_BYTES", localBytes));
    }

    @AfterEach
    void theDeviceStillWorks() {
        assertThat(run("set", grid(1), out, 2f)[0]).isEqualTo(2f);
    }

    @AfterAll
    void close() {
        if (port != null) {
            port.close();
        }
    }

    private float[] run(String kernel, LaunchShape shape, Object... arguments) {
        float[] values = new float[8];
        stream.launch(module.kernel(kernel), shape, arguments);
        stream.copy(out, values);
        return values;
    }

    private void assertRefused(String cause, String name, LaunchShape shape, Object... arguments) {
        Kernel kernel = module.kernel(name);
        assertThatThrownBy(() -> stream.launch(kernel, shape, arguments))
                .isInstanceOf(BadArgumentException.class)
                .hasMessageContainingAll("kernel " + name + " on opencl:0", cause);
    }

    private static Object[] ownArguments(DeviceBuffer out) {
        int[] cells = new int[300];
        cells[299] = 7;
        return new Object[] {
            out,
            1f,
            2,
            1,
            KernelStructure.of((byte) 4, 5.0, new short[] {0, 0, 6}),
            KernelStructure.of(cells),
            KernelStructure.of(0f, 0f, 8f, 0f)
        };
    }

    @Test
    void constantsKeepTheirValuesAndTypes() {
        assertThat(module.form()).isEqualTo(Form.PORTABLE);
        assertThat(run("constants", grid(1), out)).containsExactly(7, 3, -8, 1e-10f, 1, 2, 4, Integer.MIN_VALUE);
    }

    @Test
    void aCompileErrorHasTheUsersFileAndLine() {
        KernelImage image = KernelImage.ofPortable(
                        "\uFEFF#include \"accelport_assert.h\"\r\n\r\nkernel void k() { A = b; }")
                .withConstant("A", 1)
                .withFileName("my kernels/größe.cl");
        assertThatThrownBy(() -> device.loadModule(image))
                .isInstanceOf(BadArgumentException.class)
                .hasMessageContaining("my kernels/größe.cl:3:");
    }

    @Test
    void structuresVectorsAndTypedefsArrive() {
        assertThat(run("own", grid(1), ownArguments(out))).containsExactly(1, 2, 1, 4, 5, 6, 7, 8);
    }

    @Test
    void everyOtherTypeIsRefusedForEachParameterByName() {
        List<Object> others = List.of(out, (byte) 1, (short) 1, 1, 1L, 1f, 1.0, KernelStructure.of(1));
        String[] names = {"out", "a", "b", "c", "d", "e", "f"};
        for (int index = 0; index < names.length; index++) {
            for (Object other : others) {
                Object[] arguments = ownArguments(out);
                if (other.getClass() != arguments[index].getClass() || other instanceof KernelStructure) {
                    arguments[index] = other;
                    assertRefused(" " + names[index] + ")", "own", grid(1), arguments);
                }
            }
        }
    }

    @Test
    void aWrongCountOrTypeSaysWhatIsWanted() {
        assertRefused("takes a float for parameter 1 (float value), but the launch has an int", "set", grid(1), out, 2);
        assertRefused("missing is parameter 1 (float value)", "set", grid(1), out);
        assertRefused("takes 2 arguments (float* out, float value), but the launch has 3", "set", grid(1), out, 1f, 1f);
        assertThatThrownBy(() -> module.assertingKernel("set")).hasMessageContaining("makes no assertions");
    }

    @Test
    void whatADriverWouldCrashOnIsRefused() {
        assertRefused("picture", "image", grid(1), out, out);
        assertRefused("multiple of 16", "wide", grid(1), out.slice(4, 16));
        assertRefused("requires blocks of 4x1x1", "fixed", grid(1).withBlock(8), out);
        assertRefused("2^32 blocks", "set", grid(1 << 16, 1 << 16, 1), out, 1f);
    }

    @Test
    void localMemoryCanBeFilledButNotExceeded() {
        run("set", grid(1), out, 5f);
        assertThat(run("full", grid(1), out, 0)[1]).isEqualTo(5f);
        assertThat(run("both", grid(1).withSharedBytes(localBytes / 2), out, 0)[1])
                .isEqualTo(5f);
        assertRefused("bytes of local memory", "oversized", grid(1), out, 0);
        assertRefused("bytes of local memory", "both", grid(1).withSharedBytes(localBytes / 2 + 1), out, 0);
        assertRefused("bytes of local memory", "both", grid(1).withSharedBytes(Integer.MAX_VALUE), out, 0);
    }

    @Test
    void aBlockCanHaveTheKernelsLimitButNoMore() {
        int most = module.kernel("set").maxBlockThreads().orElseThrow();
        assertThat(most)
                .isLessThanOrEqualTo(device.properties().maxBlockThreads().orElseThrow());
        assertThat(run("set", grid(1).withBlock(most), out, 3f)[0]).isEqualTo(3f);
        assertRefused("at most " + most + " threads", "set", grid(1).withBlock(most + 1), out, 1f);
        assertRefused("at most " + most + " threads", "set", grid(1).withBlock(1 << 22, 1 << 21, 1 << 21), out, 1f);
    }

    @Test
    void theLimitsAreTyped() {
        DeviceProperties properties = device.properties();
        assertThat(properties.kind()).contains(DeviceKind.CPU);
        assertThat(properties.computeUnits()).isPresent();
        assertThat(properties.fp64()).contains(true);
        assertThat(device.kernelForms()).containsExactly(Form.SOURCE, Form.PORTABLE);
    }
}
