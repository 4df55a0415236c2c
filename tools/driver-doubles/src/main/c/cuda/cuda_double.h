/* What the files of the CUDA double share. The real header checks every signature and gives every name its suffix. */
#pragma once

#include <cuda.h>

#include "../core/core.h"

CUresult cuda_code(Status status);
Status cuda_stream(int device, CUstream handle, Stream **stream);

/* Returns from an exported function unless the core's call succeeds. */
#define CHECK(call) TRY(cuda_code(call))

#define ENTER_INITIALIZED \
    ENTER;                \
    if (!driver_initialized()) return CUDA_ERROR_NOT_INITIALIZED

/* Also declares `device`, that of the thread's context. */
#define ENTER_BOUND    \
    ENTER_INITIALIZED; \
    int device;        \
    CHECK(context_bound(&device))

/* Also declares `stream`. */
#define ENTER_STREAM(handle) \
    ENTER_BOUND;             \
    Stream *stream;          \
    CHECK(cuda_stream(device, handle, &stream))

#define EXPECT(condition) CHECK((condition) ? OK : BAD_VALUE)
