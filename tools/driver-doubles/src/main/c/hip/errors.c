/* HIP's codes and their text. */
#include "hip_double.h"

#define CODE(name, text) {name, #name, text}

typedef struct {
    hipError_t code;
    const char *name, *text;
} Code;

static const Code CODES[] = {
    CODE(hipErrorUnknown, "unknown error"),
    CODE(hipSuccess, "no error"),
    CODE(hipErrorInvalidValue, "invalid argument"),
    CODE(hipErrorOutOfMemory, "out of memory"),
    CODE(hipErrorNotInitialized, "the runtime is not initialized"),
    CODE(hipErrorDeinitialized, "the runtime is shutting down"),
    CODE(hipErrorInvalidConfiguration, "invalid launch configuration"),
    CODE(hipErrorInvalidMemcpyDirection, "invalid copy direction"),
    CODE(hipErrorInsufficientDriver, "the driver is too old"),
    CODE(hipErrorNoDevice, "no device was found"),
    CODE(hipErrorInvalidDevice, "invalid device"),
    CODE(hipErrorInvalidImage, "invalid kernel image"),
    CODE(hipErrorInvalidContext, "invalid context"),
    CODE(hipErrorNoBinaryForGpu, "no kernel image suits the device"),
    CODE(hipErrorPeerAccessUnsupported, "these devices cannot be peers"),
    CODE(hipErrorInvalidHandle, "invalid handle"),
    CODE(hipErrorNotFound, "the name was not found"),
    CODE(hipErrorNotReady, "not ready"),
    CODE(hipErrorIllegalAddress, "an illegal memory access"),
    CODE(hipErrorPeerAccessAlreadyEnabled, "peer access is enabled already"),
    CODE(hipErrorPeerAccessNotEnabled, "peer access is not enabled"),
    CODE(hipErrorAssert, "a device-side assertion failed"),
    CODE(hipErrorHostMemoryAlreadyRegistered, "the host range is registered already"),
    CODE(hipErrorHostMemoryNotRegistered, "the host range is not registered"),
    CODE(hipErrorLaunchFailure, "the launch failed"),
    CODE(hipErrorNotSupported, "not supported"),
    CODE(hipErrorStreamCaptureUnsupported, "not permitted during a capture"),
    CODE(hipErrorStreamCaptureInvalidated, "an earlier error invalidated the capture"),
};

/* From release 7 on, a thread's last failure stays until somebody asks for it. */
static _Thread_local hipError_t last_error;

static hipError_t translate(Status status) {
    switch (status) {
    case BAD_VALUE:
    case BAD_ADDRESS:
    case NOT_PERMITTED: return hipErrorInvalidValue;
    case BAD_DEVICE: return hipErrorInvalidDevice;
    case BAD_HANDLE:
    case WRONG_DEVICE:
    case NOT_RECORDED:
    case NOT_TIMED: return hipErrorInvalidHandle;
    case BAD_IMAGE: return hipErrorInvalidImage;
    case NO_CONTEXT:
    case CONTEXT_GONE: return hipErrorInvalidContext;
    case NO_MEMORY:
    case NO_HOST_MEMORY: return hipErrorOutOfMemory;
    case NOT_READY: return hipErrorNotReady;
    case NOT_FOUND: return hipErrorNotFound;
    case CAPTURE_FORBIDS: return hipErrorStreamCaptureUnsupported;
    case CAPTURE_INVALIDATED: return hipErrorStreamCaptureInvalidated;
    case NO_PEER: return hipErrorPeerAccessUnsupported;
    case PEER_ENABLED: return hipErrorPeerAccessAlreadyEnabled;
    case PEER_DISABLED: return hipErrorPeerAccessNotEnabled;
    case REGISTERED: return hipErrorHostMemoryAlreadyRegistered;
    case NOT_REGISTERED: return hipErrorHostMemoryNotRegistered;
    case ILLEGAL_ACCESS: return hipErrorIllegalAddress;
    case ASSERTION: return hipErrorAssert;
    default: return (hipError_t)status;
    }
}

hipError_t hip_code(Status status) {
    hipError_t code = translate(status);
    if (code != hipSuccess && code != hipErrorNotReady) last_error = code;
    return code;
}

static const Code *describe(hipError_t code) {
    for (size_t i = 0; i < sizeof CODES / sizeof *CODES; i++) {
        if (CODES[i].code == code) return &CODES[i];
    }
    return &CODES[0];
}

const char *hipGetErrorName(hipError_t code) {
    return describe(code)->name;
}

const char *hipGetErrorString(hipError_t code) {
    LOCKED;
    return hip_is_5_2() ? describe(code)->name : describe(code)->text;
}

hipError_t hipGetLastError(void) {
    ENTER;
    if (hip_version() < 70000000) return hipSuccess;
    hipError_t error = last_error;
    last_error = hipSuccess;
    return error;
}
