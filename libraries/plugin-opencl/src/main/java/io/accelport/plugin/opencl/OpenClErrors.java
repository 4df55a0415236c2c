package io.accelport.plugin.opencl;

import static io.accelport.plugin.support.DriverErrors.Kind.BAD_ARGUMENT;
import static io.accelport.plugin.support.DriverErrors.Kind.DEVICE_LOST;
import static io.accelport.plugin.support.DriverErrors.Kind.OTHER;
import static io.accelport.plugin.support.DriverErrors.Kind.OUT_OF_MEMORY;
import static io.accelport.plugin.support.DriverErrors.Kind.UNAVAILABLE;
import static io.accelport.plugin.support.DriverErrors.Kind.UNSUPPORTED;

import io.accelport.plugin.support.DriverErrors;

/** OpenCL's status codes. It has no call that names them. */
final class OpenClErrors {
    private OpenClErrors() {}

    static DriverErrors table() {
        return DriverErrors.builder(OpenClProvider.TYPE)
                .code(UNAVAILABLE, -1, "CL_DEVICE_NOT_FOUND")
                .code(UNAVAILABLE, -2, "CL_DEVICE_NOT_AVAILABLE")
                .code(UNSUPPORTED, -3, "CL_COMPILER_NOT_AVAILABLE")
                .code(OUT_OF_MEMORY, -4, "CL_MEM_OBJECT_ALLOCATION_FAILURE")
                .code(OTHER, -5, "CL_OUT_OF_RESOURCES")
                .code(OUT_OF_MEMORY, -6, "CL_OUT_OF_HOST_MEMORY")
                .code(UNSUPPORTED, -7, "CL_PROFILING_INFO_NOT_AVAILABLE")
                .code(BAD_ARGUMENT, -8, "CL_MEM_COPY_OVERLAP")
                .code(BAD_ARGUMENT, -11, "CL_BUILD_PROGRAM_FAILURE")
                .code(OUT_OF_MEMORY, -12, "CL_MAP_FAILURE")
                // After a command has failed, the standard promises nothing more of its context.
                .code(DEVICE_LOST, -14, "CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST")
                .code(BAD_ARGUMENT, -30, "CL_INVALID_VALUE")
                .code(OTHER, -32, "CL_INVALID_PLATFORM")
                .code(OTHER, -33, "CL_INVALID_DEVICE")
                .code(BAD_ARGUMENT, -34, "CL_INVALID_CONTEXT")
                .code(UNSUPPORTED, -35, "CL_INVALID_QUEUE_PROPERTIES")
                .code(OTHER, -36, "CL_INVALID_COMMAND_QUEUE")
                .code(BAD_ARGUMENT, -38, "CL_INVALID_MEM_OBJECT")
                .code(BAD_ARGUMENT, -43, "CL_INVALID_BUILD_OPTIONS")
                .code(BAD_ARGUMENT, -44, "CL_INVALID_PROGRAM")
                .code(BAD_ARGUMENT, -45, "CL_INVALID_PROGRAM_EXECUTABLE")
                .code(BAD_ARGUMENT, -46, "CL_INVALID_KERNEL_NAME")
                .code(BAD_ARGUMENT, -48, "CL_INVALID_KERNEL")
                .code(BAD_ARGUMENT, -49, "CL_INVALID_ARG_INDEX")
                .code(BAD_ARGUMENT, -50, "CL_INVALID_ARG_VALUE")
                .code(BAD_ARGUMENT, -51, "CL_INVALID_ARG_SIZE")
                .code(BAD_ARGUMENT, -52, "CL_INVALID_KERNEL_ARGS")
                .code(BAD_ARGUMENT, -54, "CL_INVALID_WORK_GROUP_SIZE")
                .code(BAD_ARGUMENT, -55, "CL_INVALID_WORK_ITEM_SIZE")
                .code(BAD_ARGUMENT, -57, "CL_INVALID_EVENT_WAIT_LIST")
                .code(BAD_ARGUMENT, -58, "CL_INVALID_EVENT")
                .code(OTHER, -59, "CL_INVALID_OPERATION")
                // The core never asks for zero bytes, so this always means too many.
                .code(OUT_OF_MEMORY, -61, "CL_INVALID_BUFFER_SIZE")
                .code(BAD_ARGUMENT, -63, "CL_INVALID_GLOBAL_WORK_SIZE")
                .code(UNAVAILABLE, -1001, "CL_PLATFORM_NOT_FOUND_KHR")
                .build();
    }
}
