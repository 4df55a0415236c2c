package io.accelport.plugin.hip;

import io.accelport.plugin.support.Symbol;
import io.accelport.plugin.support.gpu.GpuGraphs.KernelNode;
import io.accelport.plugin.support.gpu.GraphCalls;

/** The runtime's graph functions. */
interface HipGraphApi extends GraphCalls {
    /** {@code hipKernelNodeParams}. */
    KernelNode KERNEL_NODE = new KernelNode(64, 24, 32, 0, 56, 16);

    @Override
    @Symbol("hipStreamBeginCapture")
    int beginCapture(long stream, int mode);

    @Override
    @Symbol("hipStreamEndCapture")
    int endCapture(long stream, long graphOut);

    @Override
    @Symbol("hipStreamGetCaptureInfo_v2")
    int captureInfo(long stream, long statusOut, long idOut, long graphOut, long nodesOut, long countOut);

    @Override
    @Symbol("hipGraphInstantiateWithFlags")
    int instantiate(long executableOut, long graph, long flags);

    @Override
    @Symbol("hipGraphLaunch")
    int launchGraph(long executable, long stream);

    @Override
    @Symbol("hipGraphExecKernelNodeSetParams")
    int setKernelNode(long executable, long node, long parameters);

    @Override
    @Symbol("hipGraphExecDestroy")
    int destroyExecutable(long executable);

    @Override
    @Symbol("hipGraphDestroy")
    int destroyGraph(long graph);
}
