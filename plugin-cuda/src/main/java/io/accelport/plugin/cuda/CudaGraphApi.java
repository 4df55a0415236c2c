package io.accelport.plugin.cuda;

import io.accelport.plugin.support.Symbol;
import io.accelport.plugin.support.gpu.GpuGraphs.KernelNode;
import io.accelport.plugin.support.gpu.GraphCalls;

/** The driver's graph functions, which it has from 11.4 on. */
interface CudaGraphApi extends GraphCalls {
    /** {@code CUDA_KERNEL_NODE_PARAMS_v1}, which the call without a suffix takes. */
    KernelNode KERNEL_NODE = new KernelNode(56, 0, 8, 20, 32, 48);

    @Override
    @Symbol("cuStreamBeginCapture_v2")
    int beginCapture(long stream, int mode);

    @Override
    @Symbol("cuStreamEndCapture")
    int endCapture(long stream, long graphOut);

    @Override
    @Symbol("cuStreamGetCaptureInfo_v2")
    int captureInfo(long stream, long statusOut, long idOut, long graphOut, long nodesOut, long countOut);

    @Override
    @Symbol("cuGraphInstantiateWithFlags")
    int instantiate(long executableOut, long graph, long flags);

    @Override
    @Symbol("cuGraphLaunch")
    int launchGraph(long executable, long stream);

    @Override
    @Symbol("cuGraphExecKernelNodeSetParams")
    int setKernelNode(long executable, long node, long parameters);

    @Override
    @Symbol("cuGraphExecDestroy")
    int destroyExecutable(long executable);

    @Override
    @Symbol("cuGraphDestroy")
    int destroyGraph(long graph);
}
