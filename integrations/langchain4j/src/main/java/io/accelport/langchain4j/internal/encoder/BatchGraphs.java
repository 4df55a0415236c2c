package io.accelport.langchain4j.internal.encoder;

import io.accelport.runtime.DeviceGraph;
import io.accelport.runtime.DeviceStream;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * One stream's graphs, for the shapes of its latest batches. The tokens are in a buffer, so a graph serves every batch
 * whose texts have the same lengths. No graph allocates device memory.
 */
final class BatchGraphs implements AutoCloseable {
    private static final int MOST_GRAPHS = 32;

    private final DeviceStream stream;

    /** The least recently used comes first. */
    private final Map<List<Batch.Group>, DeviceGraph> byShape = new LinkedHashMap<>(2 * MOST_GRAPHS, 0.75f, true);

    BatchGraphs(DeviceStream stream) {
        this.stream = stream;
    }

    /** Replays the graph for the batch's shape, which is first captured from {@code work} if there is none. */
    void launch(Batch batch, Runnable work) {
        DeviceGraph graph = byShape.get(batch.groups());
        if (graph == null) {
            if (byShape.size() == MOST_GRAPHS) {
                closeOldest();
            }
            graph = stream.capture(on -> work.run());
            byShape.put(List.copyOf(batch.groups()), graph);
        }
        stream.launch(graph);
    }

    private void closeOldest() {
        Iterator<DeviceGraph> graphs = byShape.values().iterator();
        DeviceGraph oldest = graphs.next();
        graphs.remove();
        oldest.close();
    }

    @Override
    public void close() {
        while (!byShape.isEmpty()) {
            closeOldest();
        }
    }
}
