package io.accelport.plugin.opencl;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.accelport.plugin.support.DriverErrors;
import io.accelport.plugin.support.Scratch;
import io.accelport.plugin.support.SignalGuard;
import io.accelport.spi.AccelportException;
import io.accelport.spi.BadArgumentException;

/** Builds OpenCL C, and makes the kernel objects of a program. The caller releases both. */
record Programs(OpenClApi api, DriverErrors errors, OpenClDevices devices, SignalGuard signals) {
    long build(int device, String text, String userOptions) {
        byte[] source = text.getBytes(UTF_8);
        try (Scratch scratch = Scratch.open()) {
            long status = scratch.word();
            long program = api.clCreateProgramWithSource(
                    devices.context(device),
                    1,
                    scratch.word(scratch.bytes(source)),
                    scratch.word(source.length),
                    status);
            errors.check(scratch.getInt(status), device, "clCreateProgramWithSource");
            try {
                long options = scratch.string((userOptions + " -cl-kernel-arg-info").strip());
                int built = signals.call(() -> api.clBuildProgram(program, 0, 0, options, 0, 0));
                if (built != 0) {
                    throw buildFailure(device, program, built, userOptions);
                }
                return program;
            } catch (RuntimeException e) {
                api.clReleaseProgram(program);
                throw e;
            }
        }
    }

    private AccelportException buildFailure(int device, long program, int status, String userOptions) {
        AccelportException failure = errors.failure(status, device, "clBuildProgram");
        if (status != OpenClApi.CL_BUILD_PROGRAM_FAILURE && status != OpenClApi.CL_INVALID_BUILD_OPTIONS) {
            return failure;
        }
        String log = buildInfo(device, program, OpenClApi.CL_PROGRAM_BUILD_LOG);
        String options = userOptions.isBlank() ? "" : " with the options '" + userOptions + "'";
        return new BadArgumentException(failure.getMessage() + options + ":\n" + log, failure);
    }

    String info(long program, int name) {
        return InfoQuery.text((room, out, size) -> api.clGetProgramInfo(program, name, room, out, size));
    }

    String buildInfo(int device, long program, int name) {
        long id = devices.facts(device).id();
        return InfoQuery.text((room, out, size) -> api.clGetProgramBuildInfo(program, id, name, room, out, size));
    }

    long createKernel(int device, long program, String name) {
        try (Scratch scratch = Scratch.open()) {
            long status = scratch.word();
            long kernel = api.clCreateKernel(program, scratch.string(name), status);
            if (scratch.getInt(status) == OpenClApi.CL_INVALID_KERNEL_NAME) {
                String names = info(program, OpenClApi.CL_PROGRAM_KERNEL_NAMES);
                throw new BadArgumentException(
                        "The module has no kernel '" + name + "'. It has "
                                + (names.isEmpty() ? "none" : names.replace(";", ", ")) + ".",
                        errors.failure(scratch.getInt(status), device, "clCreateKernel"));
            }
            errors.check(scratch.getInt(status), device, "clCreateKernel");
            return kernel;
        }
    }
}
