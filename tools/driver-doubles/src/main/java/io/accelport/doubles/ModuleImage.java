package io.accelport.doubles;

import static java.nio.charset.StandardCharsets.US_ASCII;

/**
 * The binary of a module for any of the fake drivers. It holds no code: it names kernels that the fake driver runs on the CPU. The
 * CUDA double also takes PTX, and finds these kernels there by the names and parameters of its entries.
 */
public final class ModuleImage {
    /** Takes an address and a 64-bit count, and inverts that many bytes. A bad range is an illegal access. */
    public static final String INVERT = "accelport_invert";

    /** Keeps its shape and arguments for {@link DriverDouble#recordedLaunch}. */
    public static final String RECORD = "accelport_record";

    /**
     * Takes a 32-bit number of failures, the address of the assertion memory and a 32-bit launch number. That many
     * threads of block 0 fail {@code thread >= failures} at line 42 of {@code double.c}. With a null address it traps.
     */
    public static final String ASSERT = "accelport_assert";

    /** Like {@link #ASSERT}, but traps after any failure, which is a sticky fault. */
    public static final String ASSERT_AND_TRAP = "accelport_assert_trap";

    private ModuleImage() {}

    /** Returns a module with all four kernels, in which {@link #RECORD} has parameters of 1, 2, 4 or 8 bytes as given. */
    public static byte[] of(int... recordParameterBytes) {
        StringBuilder sizes = new StringBuilder();
        for (int bytes : recordParameterBytes) {
            sizes.append(bytes);
        }
        return """
                accelport-double-module
                %s 88
                %s 484
                %s 484
                %s %s
                end
                """.formatted(INVERT, ASSERT, ASSERT_AND_TRAP, RECORD, sizes).getBytes(US_ASCII);
    }
}
