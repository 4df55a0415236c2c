/* AscendCL's capture. Its result, a model's running instance, is launched as it is. */
#include "acl_double.h"

int aclmdlRICaptureBegin(Handle handle, int mode) {
    ENTER_STREAM(handle);
    if (setting("chip", 0) == CHIP_910A) return acl_code(RT_UNSUPPORTED);
    return acl_code(capture_begin(device, stream, mode));
}

int aclmdlRICaptureEnd(Handle handle, Handle *model) {
    ENTER_STREAM(handle);
    return acl_code(capture_end(stream, model));
}

int aclmdlRICaptureThreadExchangeMode(int *mode) {
    ENTER_INITIALIZED;
    return acl_code(capture_exchange_mode(mode));
}

int aclmdlRIExecuteAsync(Handle model, Handle handle) {
    ENTER_STREAM(handle);
    return acl_code(graph_launch(device, model, GRAPH, stream));
}

int aclmdlRIDestroy(Handle model) {
    ENTER_BOUND;
    return acl_code(graph_destroy(device, model, GRAPH));
}
