/* The driver still exports these names, with 32-bit sizes and addresses or other old rules. Calling one is a mistake. */
#include "../core/core.h"

enum { NOT_SUPPORTED = 801 };

#define OBSOLETE(name)                                                                 \
    int name(void) {                                                                   \
        ENTER;                                                                         \
        return violation(NOT_SUPPORTED, "this is the obsolete call; bind " #name "_v2"); \
    }

OBSOLETE(cuCtxPopCurrent)
OBSOLETE(cuCtxPushCurrent)
OBSOLETE(cuDevicePrimaryCtxRelease)
OBSOLETE(cuDeviceTotalMem)
OBSOLETE(cuEventDestroy)
OBSOLETE(cuIpcOpenMemHandle)
OBSOLETE(cuMemAlloc)
OBSOLETE(cuMemFree)
OBSOLETE(cuMemGetAddressRange)
OBSOLETE(cuMemGetInfo)
OBSOLETE(cuMemHostGetDevicePointer)
OBSOLETE(cuMemHostRegister)
OBSOLETE(cuMemcpyDtoD)
OBSOLETE(cuMemcpyDtoDAsync)
OBSOLETE(cuMemcpyDtoH)
OBSOLETE(cuMemcpyDtoHAsync)
OBSOLETE(cuMemcpyHtoD)
OBSOLETE(cuMemcpyHtoDAsync)
OBSOLETE(cuMemsetD8)
OBSOLETE(cuStreamDestroy)
