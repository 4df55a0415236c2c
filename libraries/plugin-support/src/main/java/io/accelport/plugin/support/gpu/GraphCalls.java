package io.accelport.plugin.support.gpu;

/**
 * The functions for stream capture and graphs, which CUDA and HIP have under different names. Each returns a status.
 *
 * @since 0.2
 */
public interface GraphCalls {
    /** Starts a stream's capture in a mode. */
    int beginCapture(long stream, int mode);

    /** Ends a stream's capture. */
    int endCapture(long stream, long graphOut);

    /** Describes a capture, with the nodes after which the next node would come. */
    int captureInfo(long stream, long statusOut, long idOut, long graphOut, long nodesOut, long countOut);

    /** Makes an executable of a graph. */
    int instantiate(long executableOut, long graph, long flags);

    /** Queues an executable. */
    int launchGraph(long executable, long stream);

    /** Changes a kernel's node in an executable. */
    int setKernelNode(long executable, long node, long parameters);

    /** Destroys an executable. */
    int destroyExecutable(long executable);

    /** Destroys a graph. */
    int destroyGraph(long graph);
}
