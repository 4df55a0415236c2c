package io.accelport.plugin.opencl;

import io.accelport.plugin.support.OptionalSymbol;

/** The OpenCL 2.0 functions and constants in use, named as in {@code CL/cl.h}. */
interface OpenClApi {
    int CL_DEVICE_NOT_FOUND = -1;
    int CL_BUILD_PROGRAM_FAILURE = -11;
    int CL_INVALID_BUILD_OPTIONS = -43;
    int CL_INVALID_KERNEL_NAME = -46;
    int CL_INVALID_ARG_SIZE = -51;
    int CL_PLATFORM_NOT_FOUND_KHR = -1001;

    int CL_PLATFORM_NAME = 0x0902;

    long CL_DEVICE_TYPE_CPU = 1 << 1;
    long CL_DEVICE_TYPE_GPU = 1 << 2;
    long CL_DEVICE_TYPE_ALL = 0xFFFFFFFFL;

    int CL_DEVICE_TYPE = 0x1000;
    int CL_DEVICE_MAX_COMPUTE_UNITS = 0x1002;
    int CL_DEVICE_MAX_WORK_GROUP_SIZE = 0x1004;
    int CL_DEVICE_MAX_MEM_ALLOC_SIZE = 0x1010;
    int CL_DEVICE_GLOBAL_MEM_SIZE = 0x101F;
    int CL_DEVICE_LOCAL_MEM_SIZE = 0x1023;
    int CL_DEVICE_AVAILABLE = 0x1027;
    int CL_DEVICE_COMPILER_AVAILABLE = 0x1028;
    int CL_DEVICE_NAME = 0x102B;
    int CL_DRIVER_VERSION = 0x102D;
    int CL_DEVICE_VERSION = 0x102F;
    int CL_DEVICE_EXTENSIONS = 0x1030;
    int CL_DEVICE_SVM_CAPABILITIES = 0x1053;

    long CL_DEVICE_SVM_COARSE_GRAIN_BUFFER = 1;
    long CL_DEVICE_SVM_FINE_GRAIN_BUFFER = 1 << 1;
    long CL_DEVICE_SVM_ATOMICS = 1 << 3;

    int CL_CONTEXT_PLATFORM = 0x1084;

    int CL_QUEUE_PROPERTIES = 0x1093;
    long CL_QUEUE_PROFILING_ENABLE = 1 << 1;
    int CL_QUEUE_PRIORITY_KHR = 0x1096;
    long CL_QUEUE_PRIORITY_HIGH_KHR = 1;
    long CL_QUEUE_PRIORITY_LOW_KHR = 1 << 2;

    long CL_MEM_READ_WRITE = 1;
    long CL_MEM_ALLOC_HOST_PTR = 1 << 4;
    long CL_MEM_SVM_FINE_GRAIN_BUFFER = 1 << 10;
    long CL_MEM_SVM_ATOMICS = 1 << 11;
    long CL_MAP_READ = 1;
    long CL_MAP_WRITE = 1 << 1;

    int CL_PROGRAM_SOURCE = 0x1164;
    int CL_PROGRAM_KERNEL_NAMES = 0x1168;
    int CL_PROGRAM_BUILD_OPTIONS = 0x1182;
    int CL_PROGRAM_BUILD_LOG = 0x1183;
    int CL_KERNEL_FUNCTION_NAME = 0x1190;
    int CL_KERNEL_NUM_ARGS = 0x1191;
    int CL_KERNEL_PROGRAM = 0x1194;
    int CL_KERNEL_ARG_ADDRESS_QUALIFIER = 0x1196;
    int CL_KERNEL_ARG_ACCESS_QUALIFIER = 0x1197;
    int CL_KERNEL_ARG_TYPE_NAME = 0x1198;
    int CL_KERNEL_ARG_NAME = 0x119A;
    int CL_KERNEL_ARG_ADDRESS_LOCAL = 0x119C;
    int CL_KERNEL_ARG_ADDRESS_PRIVATE = 0x119E;
    int CL_KERNEL_ARG_ACCESS_NONE = 0x11A3;
    int CL_KERNEL_WORK_GROUP_SIZE = 0x11B0;
    int CL_KERNEL_COMPILE_WORK_GROUP_SIZE = 0x11B1;
    int CL_KERNEL_LOCAL_MEM_SIZE = 0x11B2;

    int CL_EVENT_COMMAND_EXECUTION_STATUS = 0x11D3;
    int CL_COMPLETE = 0;
    int CL_PROFILING_COMMAND_END = 0x1283;

    int clGetPlatformIDs(int room, long platformsOut, long countOut);

    int clGetPlatformInfo(long platform, int name, long room, long valueOut, long sizeOut);

    int clGetDeviceIDs(long platform, long type, int room, long devicesOut, long countOut);

    int clGetDeviceInfo(long device, int name, long room, long valueOut, long sizeOut);

    long clCreateContext(long properties, int count, long devices, long callback, long data, long statusOut);

    int clReleaseContext(long context);

    long clCreateCommandQueueWithProperties(long context, long device, long properties, long statusOut);

    int clReleaseCommandQueue(long queue);

    int clFlush(long queue);

    int clFinish(long queue);

    int clEnqueueMarkerWithWaitList(long queue, int waitCount, long waits, long eventOut);

    int clEnqueueBarrierWithWaitList(long queue, int waitCount, long waits, long eventOut);

    int clWaitForEvents(int count, long events);

    int clGetEventInfo(long event, int name, long room, long valueOut, long sizeOut);

    int clGetEventProfilingInfo(long event, int name, long room, long valueOut, long sizeOut);

    @OptionalSymbol
    int clSetEventCallback(long event, int status, long function, long data);

    int clRetainEvent(long event);

    int clReleaseEvent(long event);

    long clSVMAlloc(long context, long flags, long bytes, int alignment);

    void clSVMFree(long context, long address);

    int clEnqueueSVMMemcpy(
            long queue, int blocking, long target, long source, long bytes, int waitCount, long waits, long eventOut);

    int clEnqueueSVMMemFill(
            long queue,
            long address,
            long pattern,
            long patternBytes,
            long bytes,
            int waitCount,
            long waits,
            long eventOut);

    long clCreateBuffer(long context, long flags, long bytes, long hostAddress, long statusOut);

    long clEnqueueMapBuffer(
            long queue,
            long buffer,
            int blocking,
            long flags,
            long offset,
            long bytes,
            int waitCount,
            long waits,
            long eventOut,
            long statusOut);

    int clEnqueueUnmapMemObject(long queue, long buffer, long address, int waitCount, long waits, long eventOut);

    int clReleaseMemObject(long buffer);

    long clCreateProgramWithSource(long context, int count, long strings, long lengths, long statusOut);

    int clBuildProgram(long program, int count, long devices, long options, long callback, long data);

    int clGetProgramInfo(long program, int name, long room, long valueOut, long sizeOut);

    int clGetProgramBuildInfo(long program, long device, int name, long room, long valueOut, long sizeOut);

    int clReleaseProgram(long program);

    long clCreateKernel(long program, long name, long statusOut);

    int clGetKernelInfo(long kernel, int name, long room, long valueOut, long sizeOut);

    int clGetKernelArgInfo(long kernel, int index, int name, long room, long valueOut, long sizeOut);

    int clGetKernelWorkGroupInfo(long kernel, long device, int name, long room, long valueOut, long sizeOut);

    int clSetKernelArg(long kernel, int index, long bytes, long value);

    int clSetKernelArgSVMPointer(long kernel, int index, long address);

    int clEnqueueNDRangeKernel(
            long queue,
            long kernel,
            int axes,
            long offsets,
            long globalSizes,
            long localSizes,
            int waitCount,
            long waits,
            long eventOut);

    int clReleaseKernel(long kernel);
}
