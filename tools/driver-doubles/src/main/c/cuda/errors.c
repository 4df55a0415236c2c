/* CUDA's codes and their text. */
#include "cuda_double.h"

#define CODE(name, text) {name, #name, text}

static const struct {
    CUresult code;
    const char *name, *text;
} CODES[] = {
    CODE(CUDA_SUCCESS, "no error"),
    CODE(CUDA_ERROR_INVALID_VALUE, "invalid argument"),
    CODE(CUDA_ERROR_OUT_OF_MEMORY, "out of memory"),
    CODE(CUDA_ERROR_NOT_INITIALIZED, "the driver is not initialized"),
    CODE(CUDA_ERROR_DEINITIALIZED, "the driver is shutting down"),
    CODE(CUDA_ERROR_STUB_LIBRARY, "the driver is a stub"),
    CODE(CUDA_ERROR_NO_DEVICE, "no device was found"),
    CODE(CUDA_ERROR_INVALID_DEVICE, "invalid device"),
    CODE(CUDA_ERROR_INVALID_IMAGE, "invalid kernel image"),
    CODE(CUDA_ERROR_INVALID_CONTEXT, "invalid context"),
    CODE(CUDA_ERROR_NO_BINARY_FOR_GPU, "no kernel image suits the device"),
    CODE(CUDA_ERROR_PEER_ACCESS_UNSUPPORTED, "these devices cannot be peers"),
    CODE(CUDA_ERROR_INVALID_PTX, "the PTX did not compile"),
    CODE(CUDA_ERROR_UNSUPPORTED_PTX_VERSION, "the PTX is too new"),
    CODE(CUDA_ERROR_INVALID_HANDLE, "invalid handle"),
    CODE(CUDA_ERROR_NOT_FOUND, "the name was not found"),
    CODE(CUDA_ERROR_NOT_READY, "not ready"),
    CODE(CUDA_ERROR_ILLEGAL_ADDRESS, "an illegal memory access"),
    CODE(CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES, "the launch needs too many resources"),
    CODE(CUDA_ERROR_LAUNCH_TIMEOUT, "the launch timed out"),
    CODE(CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED, "peer access is enabled already"),
    CODE(CUDA_ERROR_PEER_ACCESS_NOT_ENABLED, "peer access is not enabled"),
    CODE(CUDA_ERROR_CONTEXT_IS_DESTROYED, "the context is destroyed"),
    CODE(CUDA_ERROR_ASSERT, "a device-side assertion failed"),
    CODE(CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED, "the host range is registered already"),
    CODE(CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED, "the host range is not registered"),
    CODE(CUDA_ERROR_LAUNCH_FAILED, "the launch failed"),
    CODE(CUDA_ERROR_NOT_PERMITTED, "not permitted"),
    CODE(CUDA_ERROR_NOT_SUPPORTED, "not supported"),
    CODE(CUDA_ERROR_SYSTEM_DRIVER_MISMATCH, "the driver does not match the system"),
    CODE(CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED, "not permitted during a capture"),
    CODE(CUDA_ERROR_STREAM_CAPTURE_INVALIDATED, "an earlier error invalidated the capture"),
    CODE(CUDA_ERROR_UNKNOWN, "unknown error"),
};

CUresult cuda_code(Status status) {
    switch (status) {
    case BAD_VALUE:
    case BAD_ADDRESS: return CUDA_ERROR_INVALID_VALUE;
    case BAD_DEVICE: return CUDA_ERROR_INVALID_DEVICE;
    case BAD_HANDLE:
    case NOT_RECORDED:
    case NOT_TIMED: return CUDA_ERROR_INVALID_HANDLE;
    case BAD_IMAGE: return CUDA_ERROR_INVALID_IMAGE;
    case WRONG_DEVICE:
    case NO_CONTEXT: return CUDA_ERROR_INVALID_CONTEXT;
    case CONTEXT_GONE: return CUDA_ERROR_CONTEXT_IS_DESTROYED;
    case NO_MEMORY:
    case NO_HOST_MEMORY: return CUDA_ERROR_OUT_OF_MEMORY;
    case NOT_READY: return CUDA_ERROR_NOT_READY;
    case NOT_FOUND: return CUDA_ERROR_NOT_FOUND;
    case NOT_PERMITTED: return CUDA_ERROR_NOT_PERMITTED;
    case NO_PEER: return CUDA_ERROR_PEER_ACCESS_UNSUPPORTED;
    case PEER_ENABLED: return CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED;
    case PEER_DISABLED: return CUDA_ERROR_PEER_ACCESS_NOT_ENABLED;
    case REGISTERED: return CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED;
    case NOT_REGISTERED: return CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED;
    case ILLEGAL_ACCESS: return CUDA_ERROR_ILLEGAL_ADDRESS;
    case CAPTURE_FORBIDS: return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
    case CAPTURE_INVALIDATED: return CUDA_ERROR_STREAM_CAPTURE_INVALIDATED;
    case ASSERTION: return CUDA_ERROR_ASSERT;
    default: return (CUresult)status;
    }
}

static CUresult describe(CUresult code, bool as_name, const char **text) {
    EXPECT(text);
    *text = NULL;
    for (size_t i = 0; i < sizeof CODES / sizeof *CODES; i++) {
        if (CODES[i].code == code) *text = as_name ? CODES[i].name : CODES[i].text;
    }
    return *text ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuGetErrorName(CUresult code, const char **name) {
    ENTER;
    return describe(code, true, name);
}

CUresult cuGetErrorString(CUresult code, const char **text) {
    ENTER;
    return describe(code, false, text);
}
