/* CUDA's stream capture and graphs. */
#include "cuda_double.h"

/* Newer headers give this name to a later call, and drivers export both. */
#undef cuGraphExecKernelNodeSetParams

CUresult cuStreamBeginCapture(CUstream handle, CUstreamCaptureMode mode) {
    ENTER_STREAM(handle);
    return cuda_code(capture_begin(device, stream, (int)mode));
}

CUresult cuStreamEndCapture(CUstream handle, CUgraph *graph) {
    ENTER_STREAM(handle);
    return cuda_code(capture_end(stream, (Handle *)graph));
}

CUresult cuStreamGetCaptureInfo_v2(CUstream handle, CUstreamCaptureStatus *status, cuuint64_t *id, CUgraph *graph,
                                   const CUgraphNode **last_nodes, size_t *count) {
    ENTER_STREAM(handle);
    EXPECT(status && !id && !graph);
    *status = (CUstreamCaptureStatus)capture_status(stream, (const Handle **)last_nodes, count);
    return CUDA_SUCCESS;
}

CUresult cuGraphInstantiateWithFlags(CUgraphExec *executable, CUgraph graph, unsigned long long flags) {
    ENTER_BOUND;
    EXPECT(flags == 0);
    return cuda_code(graph_instantiate(device, (Handle)graph, (Handle *)executable));
}

CUresult cuGraphLaunch(CUgraphExec executable, CUstream handle) {
    ENTER_STREAM(handle);
    return cuda_code(graph_launch(device, (Handle)executable, EXECUTABLE, stream));
}

CUresult cuGraphExecKernelNodeSetParams(CUgraphExec executable, CUgraphNode node, const CUDA_KERNEL_NODE_PARAMS_v1 *p) {
    ENTER_BOUND;
    EXPECT(p);
    Shape shape = {{p->gridDimX, p->gridDimY, p->gridDimZ}, {p->blockDimX, p->blockDimY, p->blockDimZ}, p->sharedMemBytes, 0};
    return cuda_code(launch_in_place_of(device, (Handle)executable, (Handle)node, (Handle)p->func, shape, p->kernelParams,
                                        p->extra, (uintptr_t)CU_LAUNCH_PARAM_END));
}

CUresult cuGraphExecDestroy(CUgraphExec executable) {
    ENTER_BOUND;
    return cuda_code(graph_destroy(device, (Handle)executable, EXECUTABLE));
}

CUresult cuGraphDestroy(CUgraph graph) {
    ENTER_BOUND;
    return cuda_code(graph_destroy(device, (Handle)graph, GRAPH));
}
