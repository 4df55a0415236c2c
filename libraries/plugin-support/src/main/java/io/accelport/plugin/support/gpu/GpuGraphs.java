package io.accelport.plugin.support.gpu;

import io.accelport.plugin.support.Scratch;
import io.accelport.plugin.support.backend.CallChecks;
import io.accelport.plugin.support.backend.CaptureMode;
import io.accelport.spi.DriverException;
import io.accelport.spi.HostRegion;
import io.accelport.spi.kernel.Graphs;
import io.accelport.spi.kernel.KernelArguments;
import io.accelport.spi.kernel.LaunchShape;
import java.nio.ByteOrder;

/**
 * The graphs of CUDA or HIP. A capture is in relaxed mode, so that it forbids nothing to any thread.
 *
 * @since 0.2
 */
public final class GpuGraphs implements Graphs {
    private final GraphCalls calls;
    private final CallChecks checks;
    private final GpuKernels kernels;
    private final KernelNode layout;

    /** The size of a driver's description of a kernel's node, and the offsets of its fields. */
    public record KernelNode(int bytes, int kernel, int grid, int block, int sharedBytes, int extra) {}

    /** Wraps a driver's calls. */
    public GpuGraphs(GraphCalls calls, CallChecks checks, GpuKernels kernels, KernelNode layout) {
        this.calls = calls;
        this.checks = checks;
        this.kernels = kernels;
        this.layout = layout;
    }

    @Override
    public void beginCapture(int device, long stream) {
        checks.check(calls.beginCapture(stream, CaptureMode.RELAXED), device, "beginCapture");
    }

    @Override
    public long endCapture(int device, long stream) {
        return checks.longFrom(device, "endCapture", out -> calls.endCapture(stream, out));
    }

    @Override
    public long instantiate(int device, long graph) {
        return checks.longFrom(device, "instantiate", out -> calls.instantiate(out, graph, 0));
    }

    @Override
    public void launchGraph(int device, long stream, long executable) {
        checks.check(calls.launchGraph(executable, stream), device, "launchGraph");
    }

    @Override
    public void destroyExecutable(int device, long executable) {
        checks.check(calls.destroyExecutable(executable), device, "destroyExecutable");
    }

    @Override
    public void destroyGraph(int device, long graph) {
        checks.check(calls.destroyGraph(graph), device, "destroyGraph");
    }

    @Override
    public boolean canSetArguments() {
        return true;
    }

    @Override
    public long lastLaunch(int device, long stream) {
        try (Scratch scratch = Scratch.open()) {
            long nodes = scratch.word();
            long count = scratch.word();
            checks.check(calls.captureInfo(stream, scratch.word(), 0, 0, nodes, count), device, "captureInfo");
            if (scratch.getLong(count) != 1) {
                throw new DriverException(checks.symbol("captureInfo")
                        + " names no single node for the launch, so the capture has failed.");
            }
            return HostRegion.at(scratch.getLong(nodes), Long.BYTES)
                    .window(0, Long.BYTES)
                    .order(ByteOrder.nativeOrder())
                    .getLong();
        }
    }

    @Override
    public void setArguments(
            int device, long executable, long node, long kernel, LaunchShape shape, KernelArguments arguments) {
        try (Scratch scratch = Scratch.open()) {
            long fields = scratch.allocate(layout.bytes);
            scratch.putLong(fields + layout.kernel, kernel);
            putAxes(scratch, fields + layout.grid, shape.gridX(), shape.gridY(), shape.gridZ());
            putAxes(scratch, fields + layout.block, shape.blockX(), shape.blockY(), shape.blockZ());
            scratch.putInt(fields + layout.sharedBytes, shape.sharedBytes());
            scratch.putLong(fields + layout.extra, kernels.extra(scratch, arguments));
            checks.check(calls.setKernelNode(executable, node, fields), device, "setKernelNode");
        }
    }

    private static void putAxes(Scratch scratch, long address, int x, int y, int z) {
        scratch.putInt(address, x);
        scratch.putInt(address + Integer.BYTES, y);
        scratch.putInt(address + 2 * Integer.BYTES, z);
    }
}
