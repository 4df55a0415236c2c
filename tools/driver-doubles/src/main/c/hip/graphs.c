/* HIP's stream capture and graphs. */
#include "hip_double.h"

hipError_t hipStreamBeginCapture(hipStream_t handle, hipStreamCaptureMode mode) {
    ENTER_STREAM(handle);
    return hip_code(capture_begin(device, stream, (int)mode));
}

hipError_t hipStreamEndCapture(hipStream_t handle, hipGraph_t *graph) {
    ENTER_STREAM(handle);
    return hip_code(capture_end(stream, (Handle *)graph));
}

hipError_t hipStreamGetCaptureInfo_v2(hipStream_t handle, hipStreamCaptureStatus *status, unsigned long long *id,
                                      hipGraph_t *graph, const hipGraphNode_t **last_nodes, size_t *count) {
    ENTER_STREAM(handle);
    EXPECT(status && !id && !graph);
    *status = (hipStreamCaptureStatus)capture_status(stream, (const Handle **)last_nodes, count);
    return hipSuccess;
}

hipError_t hipGraphInstantiateWithFlags(hipGraphExec_t *executable, hipGraph_t graph, unsigned long long flags) {
    ENTER_BOUND;
    EXPECT(flags == 0);
    return hip_code(graph_instantiate(device, (Handle)graph, (Handle *)executable));
}

hipError_t hipGraphLaunch(hipGraphExec_t executable, hipStream_t handle) {
    ENTER_STREAM(handle);
    return hip_code(graph_launch(device, (Handle)executable, EXECUTABLE, stream));
}

hipError_t hipGraphExecKernelNodeSetParams(hipGraphExec_t executable, hipGraphNode_t node, const hipKernelNodeParams *p) {
    ENTER_BOUND;
    EXPECT(p);
    dim3 grid = p->gridDim, block = p->blockDim;
    Shape shape = {{grid.x, grid.y, grid.z}, {block.x, block.y, block.z}, p->sharedMemBytes, 0};
    return hip_code(launch_in_place_of(device, (Handle)executable, (Handle)node, (Handle)p->func, shape, p->kernelParams,
                                       p->extra, (uintptr_t)HIP_LAUNCH_PARAM_END));
}

hipError_t hipGraphExecDestroy(hipGraphExec_t executable) {
    ENTER_BOUND;
    return hip_code(graph_destroy(device, (Handle)executable, EXECUTABLE));
}

hipError_t hipGraphDestroy(hipGraph_t graph) {
    ENTER_BOUND;
    return hip_code(graph_destroy(device, (Handle)graph, GRAPH));
}
