package io.accelport.examples.lwjgl;

import static org.lwjgl.system.MemoryUtil.NULL;

import java.nio.IntBuffer;
import org.lwjgl.PointerBuffer;
import org.lwjgl.opencl.CL10;
import org.lwjgl.opencl.CL20;
import org.lwjgl.system.MemoryStack;

/** Stands for somebody else's library: it uses LWJGL alone, and takes raw OpenCL handles. */
final class Squares implements AutoCloseable {
    private static final String SOURCE = """
            kernel void square(global const int *in, global int *out) {
                size_t i = get_global_id(0);
                out[i] = in[i] * in[i];
            }
            """;

    private final long context;
    private final long kernel;

    Squares(long context) {
        this.context = context;
        try (MemoryStack stack = MemoryStack.stackPush()) {
            IntBuffer status = stack.mallocInt(1);
            long program = CL10.clCreateProgramWithSource(context, SOURCE, status);
            check(status.get(0), "clCreateProgramWithSource");
            try {
                check(CL10.clBuildProgram(program, (PointerBuffer) null, "", null, NULL), "clBuildProgram");
                kernel = CL10.clCreateKernel(program, "square", status);
                check(status.get(0), "clCreateKernel");
            } finally {
                check(CL10.clReleaseProgram(program), "clReleaseProgram");
            }
        }
    }

    /** Queues the squaring of some integers into new memory, which the caller must give to {@link #free}. */
    long square(long queue, long input, int count) {
        long output = CL20.nclSVMAlloc(context, CL10.CL_MEM_READ_WRITE, (long) Integer.BYTES * count, 0);
        if (output == NULL) {
            throw new IllegalStateException("clSVMAlloc failed");
        }
        try (MemoryStack stack = MemoryStack.stackPush()) {
            check(CL20.nclSetKernelArgSVMPointer(kernel, 0, input), "clSetKernelArgSVMPointer");
            check(CL20.nclSetKernelArgSVMPointer(kernel, 1, output), "clSetKernelArgSVMPointer");
            PointerBuffer size = stack.pointers(count);
            check(
                    CL10.clEnqueueNDRangeKernel(queue, kernel, 1, null, size, null, null, null),
                    "clEnqueueNDRangeKernel");
            return output;
        } catch (RuntimeException e) {
            free(output);
            throw e;
        }
    }

    /** Frees at once, without waiting for any queue. */
    void free(long memory) {
        CL20.nclSVMFree(context, memory);
    }

    @Override
    public void close() {
        check(CL10.clReleaseKernel(kernel), "clReleaseKernel");
    }

    private static void check(int status, String call) {
        if (status != CL10.CL_SUCCESS) {
            throw new IllegalStateException(call + " returned " + status);
        }
    }
}
