/* HIP's streams, events and launches. */
#include <stdlib.h>

#include "hip_double.h"

enum { LEAST_PRIORITY = 1, GREATEST_PRIORITY = -1, LEGACY_STREAM = 1, MAX_THREADS = 1024, MAX_SHARED_BYTES = 64 << 10 };

Status hip_stream(int device, hipStream_t handle, Stream **stream) {
    bool legacy = (Handle)handle == LEGACY_STREAM && !hip_is_5_2();
    if (handle != hipStreamPerThread) return stream_find(device, legacy ? 0 : (Handle)handle, stream);
    *stream = stream_per_thread(device);
    return OK;
}

hipError_t hipDeviceGetStreamPriorityRange(int *least, int *greatest) {
    ENTER_BOUND;
    if (least) *least = LEAST_PRIORITY;
    if (greatest) *greatest = GREATEST_PRIORITY;
    return hipSuccess;
}

static hipError_t create_stream(int device, hipStream_t *stream, unsigned flags, int priority) {
    EXPECT(stream && flags <= hipStreamNonBlocking);
    if (priority > LEAST_PRIORITY) priority = LEAST_PRIORITY;
    if (priority < GREATEST_PRIORITY) priority = GREATEST_PRIORITY;
    *stream = (hipStream_t)stream_create(device, priority, flags != hipStreamNonBlocking);
    return hipSuccess;
}

hipError_t hipStreamCreateWithFlags(hipStream_t *stream, unsigned flags) {
    ENTER_BOUND;
    return create_stream(device, stream, flags, 0);
}

hipError_t hipStreamCreateWithPriority(hipStream_t *stream, unsigned flags, int priority) {
    ENTER_BOUND;
    return create_stream(device, stream, flags, priority);
}

hipError_t hipStreamDestroy(hipStream_t handle) {
    ENTER_BOUND;
    return hip_code(stream_destroy(device, (Handle)handle));
}

hipError_t hipStreamQuery(hipStream_t handle) {
    ENTER_STREAM(handle);
    return hip_code(stream_query(stream));
}

hipError_t hipStreamSynchronize(hipStream_t handle) {
    ENTER_STREAM(handle);
    return hip_code(stream_synchronize(stream));
}

hipError_t hipStreamWaitEvent(hipStream_t handle, hipEvent_t event, unsigned flags) {
    ENTER_STREAM(handle);
    EXPECT(flags == 0);
    return hip_code(event_hold_back((Handle)event, stream));
}

hipError_t hipLaunchHostFunc(hipStream_t handle, hipHostFn_t function, void *data) {
    ENTER_STREAM(handle);
    return hip_code(stream_call(stream, function, data));
}

hipError_t hipEventCreateWithFlags(hipEvent_t *event, unsigned flags) {
    ENTER_BOUND;
    bool timed = !(flags & hipEventDisableTiming);
    EXPECT(event && flags < 2 * hipEventInterprocess && !(timed && flags & hipEventInterprocess));
    *event = (hipEvent_t)event_create(device, flags, timed);
    return hipSuccess;
}

hipError_t hipEventRecord(hipEvent_t event, hipStream_t handle) {
    ENTER_STREAM(handle);
    return hip_code(event_record(device, (Handle)event, stream));
}

hipError_t hipEventQuery(hipEvent_t event) {
    ENTER;
    return hip_code(event_query((Handle)event));
}

hipError_t hipThreadExchangeStreamCaptureMode(hipStreamCaptureMode *mode) {
    ENTER;
    return hip_code(capture_exchange_mode((int *)mode));
}

hipError_t hipEventSynchronize(hipEvent_t event) {
    ENTER;
    return hip_code(event_synchronize((Handle)event));
}

hipError_t hipEventElapsedTime(float *milliseconds, hipEvent_t start, hipEvent_t end) {
    ENTER;
    return hip_code(event_elapsed((Handle)start, (Handle)end, milliseconds));
}

hipError_t hipEventDestroy(hipEvent_t event) {
    ENTER_BOUND;
    return hip_code(event_destroy(device, (Handle)event));
}

hipError_t hipModuleLoadData(hipModule_t *module, const void *image) {
    ENTER_BOUND;
    return hip_code(module_load(device, image, 0, (Handle *)module));
}

hipError_t hipModuleGetFunction(hipFunction_t *function, hipModule_t module, const char *name) {
    ENTER_BOUND;
    return hip_code(module_kernel(device, (Handle)module, name, (Handle *)function));
}

hipError_t hipModuleUnload(hipModule_t module) {
    ENTER_BOUND;
    return hip_code(module_unload(device, (Handle)module));
}

hipError_t hipModuleLaunchKernel(hipFunction_t function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                                 unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                                 hipStream_t handle, void **parameters, void **extra) {
    ENTER_STREAM(handle);
    Shape shape = {{grid_x, grid_y, grid_z}, {block_x, block_y, block_z}, shared_bytes, 0};
    EXPECT((double)block_x * block_y * block_z <= MAX_THREADS && shared_bytes <= MAX_SHARED_BYTES);
    for (int axis = 0; axis < 3; axis++) {
        if ((uint64_t)shape.grid[axis] * shape.block[axis] > UINT32_MAX) return hipErrorInvalidConfiguration;
    }
    return hip_code(launch(device, stream, (Handle)function, shape, parameters, extra, (uintptr_t)HIP_LAUNCH_PARAM_END));
}
