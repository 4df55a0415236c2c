package io.accelport.plugin.opencl;

import io.accelport.plugin.support.Scratch;
import java.util.Arrays;

/** Asks the driver about one kernel object. What the driver does not tell reads as zero or as empty text. */
record KernelInfo(OpenClApi api, long deviceId, long kernel) {
    private static final int AXES = 3;

    String name() {
        return InfoQuery.text(
                (room, out, size) -> api.clGetKernelInfo(kernel, OpenClApi.CL_KERNEL_FUNCTION_NAME, room, out, size));
    }

    long program() {
        return number(OpenClApi.CL_KERNEL_PROGRAM);
    }

    int[] addressSpaces() {
        int[] spaces = new int[(int) number(OpenClApi.CL_KERNEL_NUM_ARGS)];
        Arrays.setAll(
                spaces, index -> (int) InfoQuery.number(ofParameter(index, OpenClApi.CL_KERNEL_ARG_ADDRESS_QUALIFIER)));
        return spaces;
    }

    String parameterName(int index) {
        return InfoQuery.text(ofParameter(index, OpenClApi.CL_KERNEL_ARG_NAME));
    }

    String parameterType(int index) {
        return InfoQuery.text(ofParameter(index, OpenClApi.CL_KERNEL_ARG_TYPE_NAME));
    }

    /** Tells whether the parameter is an image, a pipe, a sampler or a queue, whose value the driver would follow. */
    boolean takesAnObject(int index) {
        long access = InfoQuery.number(ofParameter(index, OpenClApi.CL_KERNEL_ARG_ACCESS_QUALIFIER));
        return (access != 0 && access != OpenClApi.CL_KERNEL_ARG_ACCESS_NONE)
                || parameterType(index).matches("sampler_t|queue_t");
    }

    /** Counts the kernel's own arrays, and the size that its local pointer parameters were last given. */
    long localBytes() {
        return InfoQuery.number(ofGroup(OpenClApi.CL_KERNEL_LOCAL_MEM_SIZE));
    }

    long maxBlockThreads() {
        return InfoQuery.number(ofGroup(OpenClApi.CL_KERNEL_WORK_GROUP_SIZE));
    }

    /** Returns the three sides of {@code reqd_work_group_size}. */
    long[] requiredBlock() {
        try (Scratch scratch = Scratch.open()) {
            long out = scratch.allocate(AXES * Long.BYTES);
            long[] sides = new long[AXES];
            if (ofGroup(OpenClApi.CL_KERNEL_COMPILE_WORK_GROUP_SIZE).ask(AXES * Long.BYTES, out, 0) == 0) {
                Arrays.setAll(sides, axis -> scratch.getLong(out + (long) axis * Long.BYTES));
            }
            return sides;
        }
    }

    private long number(int name) {
        return InfoQuery.number((room, out, size) -> api.clGetKernelInfo(kernel, name, room, out, size));
    }

    private InfoQuery ofParameter(int index, int name) {
        return (room, out, size) -> api.clGetKernelArgInfo(kernel, index, name, room, out, size);
    }

    private InfoQuery ofGroup(int name) {
        return (room, out, size) -> api.clGetKernelWorkGroupInfo(kernel, deviceId, name, room, out, size);
    }
}
