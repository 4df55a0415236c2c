package io.accelport.benchmarks.driver;

import static org.lwjgl.system.MemoryUtil.NULL;

import java.nio.IntBuffer;
import org.lwjgl.PointerBuffer;
import org.lwjgl.opencl.CL10;
import org.lwjgl.opencl.CL20;
import org.lwjgl.system.Configuration;
import org.lwjgl.system.MemoryUtil;

/**
 * Launches through LWJGL alone, with no event and no flush. It has its own queue, kernel and memory, which last as long as
 * the process.
 */
final class LwjglLaunches {
    private final long queue;
    private final long kernel;
    private final long source;
    private final long target;
    private final long one = MemoryUtil.memAddress(MemoryUtil.memAllocPointer(1).put(0, 1));
    private final long count = MemoryUtil.nmemAllocChecked(Integer.BYTES);

    LwjglLaunches(long context, String text, String name, int bytes, boolean profiling) {
        // LWJGL's default name exists only where the development package is installed.
        Configuration.OPENCL_LIBRARY_NAME.set("libOpenCL.so.1");
        IntBuffer status = MemoryUtil.memAllocInt(1);
        PointerBuffer device = MemoryUtil.memAllocPointer(1);
        check(CL10.clGetContextInfo(context, CL10.CL_CONTEXT_DEVICES, device, null));
        queue = CL10.clCreateCommandQueue(
                context, device.get(0), profiling ? CL10.CL_QUEUE_PROFILING_ENABLE : 0, status);
        check(status.get(0));
        long program = CL10.clCreateProgramWithSource(context, text, status);
        check(status.get(0));
        check(CL10.clBuildProgram(program, (PointerBuffer) null, "", null, NULL));
        kernel = CL10.clCreateKernel(program, name, status);
        check(status.get(0));
        source = CL20.nclSVMAlloc(context, CL10.CL_MEM_READ_WRITE, bytes, 0);
        target = CL20.nclSVMAlloc(context, CL10.CL_MEM_READ_WRITE, bytes, 0);
    }

    void launch(int number) {
        MemoryUtil.memPutInt(count, number);
        check(CL20.nclSetKernelArgSVMPointer(kernel, 0, source));
        check(CL20.nclSetKernelArgSVMPointer(kernel, 1, target));
        check(CL10.nclSetKernelArg(kernel, 2, Integer.BYTES, count));
        check(CL10.nclEnqueueNDRangeKernel(queue, kernel, 1, NULL, one, one, 0, NULL, NULL));
    }

    void finish() {
        check(CL10.clFinish(queue));
    }

    private static void check(int status) {
        if (status != CL10.CL_SUCCESS) {
            throw new IllegalStateException("An OpenCL call gave " + status + ".");
        }
    }
}
