/* AscendCL's codes. There is no call that names one, only a message that the failing thread can fetch once. */
#include <stdio.h>

#include "acl_double.h"

static _Thread_local char message[128];
static _Thread_local bool message_is_new;
static _Thread_local int last_error;

static int translate(Status status) {
    switch (status) {
    case BAD_IMAGE: return ACL_BAD_PARAMETER;
    case BAD_DEVICE: return RT_BAD_DEVICE;
    case BAD_HANDLE: return RT_BAD_HANDLE;
    case WRONG_DEVICE: return RT_OTHER_CONTEXT;
    case NO_CONTEXT:
    case CONTEXT_GONE: return RT_NO_CONTEXT;
    case NO_MEMORY:
    case NO_HOST_MEMORY: return RT_NO_MEMORY;
    case NOT_PERMITTED: return RT_DRIVER;
    case CAPTURE_FORBIDS:
    case CAPTURE_INVALIDATED: return RT_CAPTURE_INVALIDATED;
    case NO_PEER: return RT_UNSUPPORTED;
    case ILLEGAL_ACCESS: return RT_CORE_EXCEPTION;
    case ASSERTION: return RT_CORE_TRAP;
    default: return status < 0 ? RT_BAD_PARAMETER : status;
    }
}

int acl_code(Status status) {
    if (!status) return 0;
    last_error = translate(status);
    snprintf(message, sizeof message, "EE9999: the test double failed %s with %d", call_name(), last_error);
    message_is_new = true;
    return last_error;
}

int acl_begin(const char *function, bool needs_init) {
    CHECK(call_begin(function));
    return needs_init && !driver_initialized() ? acl_code(violation(ACL_NOT_INITIALIZED, "aclInit comes first")) : 0;
}

const char *aclGetRecentErrMsg(void) {
    bool was_new = message_is_new;
    message_is_new = false;
    return was_new ? message : NULL;
}

int aclrtPeekAtLastError(int level) {
    return level ? RT_BAD_PARAMETER : last_error;
}

int aclrtGetLastError(int level) {
    int error = aclrtPeekAtLastError(level);
    last_error = 0;
    return error;
}
