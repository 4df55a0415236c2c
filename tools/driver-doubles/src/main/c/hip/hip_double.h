/*
 * What the files of the HIP double share. The real header checks every signature. Where releases disagree on a layout
 * or a flag, the fake driver follows the version that it reports, whichever header it was compiled with.
 */
#pragma once

#include <hip/hip_runtime_api.h>

#include "../core/core.h"

hipError_t hip_code(Status status);
Status hip_bound(int *device);
Status hip_stream(int device, hipStream_t handle, Stream **stream);
int hip_version(void);
bool hip_is_5_2(void);

/* Returns from an exported function unless the core's call succeeds. */
#define CHECK(call) TRY(hip_code(call))

/* Also declares `device`, the thread's. */
#define ENTER_BOUND \
    ENTER;          \
    int device;     \
    CHECK(hip_bound(&device))

/* Also declares `stream`. */
#define ENTER_STREAM(handle) \
    ENTER_BOUND;             \
    Stream *stream;          \
    CHECK(hip_stream(device, handle, &stream))

#define EXPECT(condition) CHECK((condition) ? OK : BAD_VALUE)
