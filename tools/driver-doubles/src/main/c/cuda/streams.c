/* CUDA's streams, events and launches. */
#include <string.h>

#include "cuda_double.h"

enum { LEAST_PRIORITY = 0, GREATEST_PRIORITY = -5, MAX_THREADS = 1024 };
enum { USUAL_SHARED_BYTES = 48 << 10, MAX_SHARED_BYTES = 99 << 10 };

Status cuda_stream(int device, CUstream handle, Stream **stream) {
    if (handle != CU_STREAM_PER_THREAD) return stream_find(device, handle == CU_STREAM_LEGACY ? 0 : (Handle)handle, stream);
    *stream = stream_per_thread(device);
    return OK;
}

CUresult cuCtxGetStreamPriorityRange(int *least, int *greatest) {
    ENTER_BOUND;
    if (least) *least = LEAST_PRIORITY;
    if (greatest) *greatest = GREATEST_PRIORITY;
    return CUDA_SUCCESS;
}

static CUresult create_stream(int device, CUstream *stream, unsigned flags, int priority) {
    EXPECT(stream && flags <= CU_STREAM_NON_BLOCKING);
    if (priority > LEAST_PRIORITY) priority = LEAST_PRIORITY;
    if (priority < GREATEST_PRIORITY) priority = GREATEST_PRIORITY;
    *stream = (CUstream)stream_create(device, priority, flags != CU_STREAM_NON_BLOCKING);
    return CUDA_SUCCESS;
}

CUresult cuStreamCreate(CUstream *stream, unsigned flags) {
    ENTER_BOUND;
    return create_stream(device, stream, flags, 0);
}

CUresult cuStreamCreateWithPriority(CUstream *stream, unsigned flags, int priority) {
    ENTER_BOUND;
    return create_stream(device, stream, flags, priority);
}

CUresult cuStreamGetPriority(CUstream handle, int *priority) {
    ENTER_STREAM(handle);
    EXPECT(priority);
    *priority = stream_priority(stream);
    return CUDA_SUCCESS;
}

CUresult cuStreamDestroy(CUstream handle) {
    ENTER_BOUND;
    return cuda_code(stream_destroy(device, (Handle)handle));
}

CUresult cuStreamQuery(CUstream handle) {
    ENTER_STREAM(handle);
    return cuda_code(stream_query(stream));
}

CUresult cuStreamSynchronize(CUstream handle) {
    ENTER_STREAM(handle);
    return cuda_code(stream_synchronize(stream));
}

CUresult cuStreamWaitEvent(CUstream handle, CUevent event, unsigned flags) {
    ENTER_STREAM(handle);
    EXPECT(flags == 0);
    return cuda_code(event_hold_back((Handle)event, stream));
}

CUresult cuLaunchHostFunc(CUstream handle, CUhostFn function, void *data) {
    ENTER_STREAM(handle);
    return cuda_code(stream_call(stream, function, data));
}

CUresult cuEventCreate(CUevent *event, unsigned flags) {
    ENTER_BOUND;
    bool timed = !(flags & CU_EVENT_DISABLE_TIMING);
    EXPECT(event && flags < 2 * CU_EVENT_INTERPROCESS && !(timed && flags & CU_EVENT_INTERPROCESS));
    *event = (CUevent)event_create(device, flags, timed);
    return CUDA_SUCCESS;
}

CUresult cuEventRecord(CUevent event, CUstream handle) {
    ENTER_STREAM(handle);
    return cuda_code(event_record(device, (Handle)event, stream));
}

CUresult cuEventQuery(CUevent event) {
    ENTER_BOUND;
    return cuda_code(event_query((Handle)event));
}

CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode *mode) {
    ENTER_INITIALIZED;
    return cuda_code(capture_exchange_mode((int *)mode));
}

CUresult cuEventSynchronize(CUevent event) {
    ENTER_BOUND;
    return cuda_code(event_synchronize((Handle)event));
}

/* Newer headers rename the plain call, and drivers export both. */
#undef cuEventElapsedTime

CUresult cuEventElapsedTime(float *milliseconds, CUevent start, CUevent end) {
    ENTER_BOUND;
    return cuda_code(event_elapsed((Handle)start, (Handle)end, milliseconds));
}

CUresult cuEventElapsedTime_v2(float *milliseconds, CUevent start, CUevent end) {
    ENTER_BOUND;
    return cuda_code(event_elapsed((Handle)start, (Handle)end, milliseconds));
}

CUresult cuEventDestroy(CUevent event) {
    ENTER_BOUND;
    return cuda_code(event_destroy(device, (Handle)event));
}

static CUresult load_module(int device, CUmodule *module, const char *image) {
    Handle handle;
    EXPECT(module && image);
    if (module_load(device, image, 0, &handle) && module_load_cubin(device, image, &handle)) {
        if (!strstr(image, ".version")) return CUDA_ERROR_INVALID_IMAGE;
        if (module_load_ptx(device, image, &handle)) return CUDA_ERROR_INVALID_PTX;
    }
    *module = (CUmodule)handle;
    return CUDA_SUCCESS;
}

CUresult cuModuleLoadData(CUmodule *module, const void *image) {
    ENTER_BOUND;
    return load_module(device, module, image);
}

CUresult cuModuleLoadDataEx(CUmodule *module, const void *image, unsigned count, CUjit_option *options, void **values) {
    ENTER_BOUND;
    static const char FAULTY[] = "the test double found no complete entry in the PTX";
    char *log = NULL;
    size_t room = 0;
    EXPECT(!count || (options && values));
    for (unsigned i = 0; i < count; i++) {
        EXPECT(options[i] < CU_JIT_NUM_OPTIONS);
        if (options[i] == CU_JIT_ERROR_LOG_BUFFER) log = values[i];
        if (options[i] == CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES) room = (unsigned)(uintptr_t)values[i];
    }
    CUresult result = load_module(device, module, image);
    if (log && room >= sizeof FAULTY) strcpy(log, result == CUDA_ERROR_INVALID_PTX ? FAULTY : "");
    return result;
}

CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name) {
    ENTER_BOUND;
    return cuda_code(module_kernel(device, (Handle)module, name, (Handle *)function));
}

CUresult cuModuleUnload(CUmodule module) {
    ENTER_BOUND;
    return cuda_code(module_unload(device, (Handle)module));
}

static int shared_limit(const Kernel *kernel) {
    return kernel->shared_limit ? kernel->shared_limit : USUAL_SHARED_BYTES;
}

CUresult cuFuncGetAttribute(int *value, CUfunction_attribute attribute, CUfunction function) {
    ENTER_BOUND;
    Kernel *kernel;
    CHECK(object_find((Handle)function, KERNEL, device, &kernel));
    EXPECT(value);
    switch (attribute) {
    case CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK: *value = MAX_THREADS; break;
    case CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES: *value = 0; break;
    case CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES: *value = shared_limit(kernel); break;
    default: return CUDA_ERROR_INVALID_VALUE;
    }
    return CUDA_SUCCESS;
}

CUresult cuFuncGetParamInfo(CUfunction function, size_t index, size_t *offset, size_t *bytes) {
    ENTER_BOUND;
    Kernel *kernel;
    CHECK(object_find((Handle)function, KERNEL, device, &kernel));
    EXPECT(offset && index < (size_t)kernel->parameters);
    *offset = kernel->offsets[index];
    if (bytes) *bytes = kernel->sizes[index];
    return CUDA_SUCCESS;
}

CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute attribute, int value) {
    ENTER_BOUND;
    Kernel *kernel;
    CHECK(object_find((Handle)function, KERNEL, device, &kernel));
    EXPECT(attribute == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES && value >= 0 && value <= MAX_SHARED_BYTES);
    kernel->shared_limit = value;
    return CUDA_SUCCESS;
}

CUresult cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x,
                        unsigned block_y, unsigned block_z, unsigned shared_bytes, CUstream handle, void **parameters,
                        void **extra) {
    ENTER_STREAM(handle);
    Kernel *kernel;
    CHECK(object_find((Handle)function, KERNEL, device, &kernel));
    EXPECT(grid_x <= INT32_MAX && grid_y <= UINT16_MAX && grid_z <= UINT16_MAX);
    EXPECT(shared_bytes <= (unsigned)shared_limit(kernel));
    EXPECT(block_z <= 64 && (double)block_x * block_y * block_z <= MAX_THREADS);
    Shape shape = {{grid_x, grid_y, grid_z}, {block_x, block_y, block_z}, shared_bytes, 0};
    return cuda_code(launch(device, stream, (Handle)function, shape, parameters, extra, (uintptr_t)CU_LAUNCH_PARAM_END));
}
