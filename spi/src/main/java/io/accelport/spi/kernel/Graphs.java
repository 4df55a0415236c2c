package io.accelport.spi.kernel;

import io.accelport.spi.Capability;
import io.accelport.spi.UnsupportedFeatureException;

/**
 * Replays captured work with one driver call. Without this capability the core replays a graph call by call, with the
 * same result.
 *
 * <p>The core captures on a new stream that only the capturing thread uses. Until the capture ends, that stream gets
 * launches, matrix products, fills, copies within the device or with pinned memory, and the work of native code, but no
 * event and no wait. Work that cannot be captured throws {@link UnsupportedFeatureException}.
 *
 * <p>Any thread may meanwhile allocate, queue work on other streams, query and wait, and none of that may fail or disturb
 * the capture, so a driver with capture modes needs the relaxed mode. The core holds back what may wait for the whole
 * device: {@code synchronizeDevice}, {@code free}, {@code unmap} and {@code closeImport}.
 *
 * @since 0.2
 */
public interface Graphs extends Capability {
    /** Makes the stream keep the work that is queued on it from now on, and run none of that work. */
    void beginCapture(int device, long stream);

    /** Ends the capture, even if this throws, and returns the captured graph, which may be empty. */
    long endCapture(int device, long stream);

    /** Returns a form of the graph that can be launched. The graph is destroyed only after that executable. */
    long instantiate(int device, long graph);

    /** Queues the executable's work, in the order of its capture, on any stream of the device. */
    void launchGraph(int device, long stream, long executable);

    /** Destroys an executable whose launches have finished. */
    void destroyExecutable(int device, long executable);

    /** Destroys a graph. */
    void destroyGraph(int device, long graph);

    /** Tells whether {@link #lastLaunch} and {@link #setArguments} work. */
    default boolean canSetArguments() {
        return false;
    }

    /** Returns the graph's node for the launch that a capturing stream was given last. */
    default long lastLaunch(int device, long stream) {
        throw new UnsupportedFeatureException("This backend cannot change the arguments in a graph.");
    }

    /**
     * Gives a node other values for its scalar arguments. The kernel, the shape and the kinds of the arguments are those
     * of the capture. Launches of the executable that are already queued keep the old values.
     */
    default void setArguments(
            int device, long executable, long node, long kernel, LaunchShape shape, KernelArguments arguments) {
        throw new UnsupportedFeatureException("This backend cannot change the arguments in a graph.");
    }
}
