package io.accelport.lucene;

import io.accelport.doubles.Prerequisites;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;

/** The portable kernel, on a real OpenCL driver. */
@Tag("slow")
class OpenClExactSearchTest extends ExactSearchTest {
    @BeforeAll
    static void requirePocl() {
        Prerequisites.pocl();
    }

    @Override
    String device() {
        return "opencl:0";
    }
}
