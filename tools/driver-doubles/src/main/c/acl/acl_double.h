/* What the libraries of the AscendCL double share. No package has Huawei's headers, so the declarations are our own. */
#pragma once

#include "../core/core.h"

enum {
    ACL_BAD_PARAMETER = 100000,
    ACL_NOT_INITIALIZED = 100001,
    ACL_REPEATED_INIT = 100002,
    ACL_REPEATED_FINALIZE = 100037,
    RT_BAD_PARAMETER = 107000,
    RT_BAD_DEVICE = 107001,
    RT_NO_CONTEXT = 107002,
    RT_OTHER_CONTEXT = 107003,
    RT_UNALIGNED = 107008,
    RT_BAD_HANDLE = 107017,
    RT_UNSUPPORTED = 207000,
    RT_NO_MEMORY = 207001,
    RT_NO_DEVICE = 207004,
    RT_NO_STREAMS = 207008,
    RT_CORE_EXCEPTION = 507015,
    RT_CORE_TRAP = 507016,
    RT_TIMEOUT = 507046,
    RT_DRIVER = 507899,
    RT_CAPTURE_INVALIDATED = 507903,
};

/* The setting `chip`. Any other value stands for a 910B. */
enum { CHIP_310P = 310, CHIP_910A = 910, CHIP_950 = 950 };

int acl_code(Status status);
int acl_begin(const char *function, bool needs_init);

/* Returns from an exported function unless the core's call succeeds. */
#define CHECK(call) TRY(acl_code(call))

#define EXPECT(condition) CHECK((condition) ? OK : BAD_VALUE)

#define ENTER_INITIALIZED \
    LOCKED;               \
    TRY(acl_begin(__func__, true))

/* Also declares `device`, that of the thread's context. */
#define ENTER_BOUND    \
    ENTER_INITIALIZED; \
    int device;        \
    CHECK(context_bound(&device))

/* Also declares `stream`. */
#define ENTER_STREAM(handle) \
    ENTER_BOUND;             \
    Stream *stream;          \
    CHECK(stream_find(device, handle, &stream))
