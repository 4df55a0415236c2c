package io.accelport.plugin.bang;

import io.accelport.plugin.support.backend.CaptureMode;
import io.accelport.plugin.support.backend.DriverSession;
import io.accelport.spi.kernel.Graphs;
import java.lang.invoke.MethodHandles;
import java.util.Optional;

/** CNRT's task topologies. No public header confirms how a node's arguments change, so they do not. */
record BangGraphs(TopologyApi api, FaultChecks checks) implements Graphs {
    interface TopologyApi {
        int cnrtQueueBeginCapture(long queue, int mode);

        int cnrtQueueEndCapture(long queue, long topologyOut);

        int cnrtTaskTopoInstantiate(long entityOut, long topology, long faultyNodeOut, long log, long logBytes);

        int cnrtTaskTopoEntityInvoke(long entity, long queue);

        int cnrtTaskTopoEntityDestroy(long entity);

        int cnrtTaskTopoDestroy(long topology);
    }

    static Optional<BangGraphs> find(DriverSession session, FaultChecks checks) {
        return DriverSession.bindIfComplete(session.library(), MethodHandles.lookup(), TopologyApi.class)
                .map(api -> new BangGraphs(api, checks));
    }

    @Override
    public void beginCapture(int device, long stream) {
        checks.checkQueue(
                api.cnrtQueueBeginCapture(stream, CaptureMode.RELAXED), device, "cnrtQueueBeginCapture", stream);
    }

    @Override
    public long endCapture(int device, long stream) {
        return checks.longFrom(device, "cnrtQueueEndCapture", out -> api.cnrtQueueEndCapture(stream, out));
    }

    @Override
    public long instantiate(int device, long graph) {
        return checks.longFrom(
                device, "cnrtTaskTopoInstantiate", out -> api.cnrtTaskTopoInstantiate(out, graph, 0, 0, 0));
    }

    @Override
    public void launchGraph(int device, long stream, long executable) {
        checks.checkQueue(api.cnrtTaskTopoEntityInvoke(executable, stream), device, "cnrtTaskTopoEntityInvoke", stream);
    }

    @Override
    public void destroyExecutable(int device, long executable) {
        checks.check(api.cnrtTaskTopoEntityDestroy(executable), device, "cnrtTaskTopoEntityDestroy");
    }

    @Override
    public void destroyGraph(int device, long graph) {
        checks.check(api.cnrtTaskTopoDestroy(graph), device, "cnrtTaskTopoDestroy");
    }
}
