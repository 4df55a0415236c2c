package io.accelport.plugin.npu;

import io.accelport.plugin.support.backend.CallChecks;
import io.accelport.plugin.support.backend.CaptureMode;
import io.accelport.spi.kernel.Graphs;
import java.util.Optional;

/** AscendCL's capture. Its result is launched as it is, so a graph is its own executable. */
record NpuGraphs(CaptureApi api, CallChecks checks, NpuStreams streams) implements Graphs {
    interface CaptureApi {
        int aclmdlRICaptureBegin(long stream, int mode);

        int aclmdlRICaptureEnd(long stream, long modelOut);

        int aclmdlRIExecuteAsync(long model, long stream);

        int aclmdlRIDestroy(long model);
    }

    static Optional<NpuGraphs> find(Cann cann, NpuStreams streams) {
        return cann.bindIfComplete(CaptureApi.class)
                .filter(api -> !Chip.of(cann.api()).isBeforeA2())
                .map(api -> new NpuGraphs(api, cann.checks(), streams));
    }

    @Override
    public void beginCapture(int device, long stream) {
        checks.check(api.aclmdlRICaptureBegin(stream, CaptureMode.RELAXED), device, "aclmdlRICaptureBegin");
        streams.capturing().add(stream);
    }

    @Override
    public long endCapture(int device, long stream) {
        streams.capturing().remove(stream);
        return checks.longFrom(device, "aclmdlRICaptureEnd", out -> api.aclmdlRICaptureEnd(stream, out));
    }

    @Override
    public long instantiate(int device, long graph) {
        return graph;
    }

    @Override
    public void launchGraph(int device, long stream, long executable) {
        checks.check(api.aclmdlRIExecuteAsync(executable, stream), device, "aclmdlRIExecuteAsync");
    }

    @Override
    public void destroyExecutable(int device, long executable) {}

    @Override
    public void destroyGraph(int device, long graph) {
        checks.check(api.aclmdlRIDestroy(graph), device, "aclmdlRIDestroy");
    }
}
