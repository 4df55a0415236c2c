package io.accelport.cli.replay.recording;

import java.util.HashMap;
import java.util.Map;

/** Gives each owner the stream that stands for it in a replay: its own, or an invented one for a private pool. */
final class Owners {
    static final int MOST = 4096;

    /** Above any pointer in user space. */
    private static final long FIRST_INVENTED_STREAM = 1L << 62;

    private final Map<Owner, Long> streams = new HashMap<>();
    private int invented;

    long streamOf(Owner owner, Fields source) {
        long stream = streams.computeIfAbsent(
                owner, o -> o.isPrivate() ? FIRST_INVENTED_STREAM + streams.size() : o.stream());
        if (streams.size() > MOST) {
            throw source.error("is over the limit of " + MOST + " streams and private pools");
        }
        return stream;
    }

    /** A stream that nothing else has. */
    long invent() {
        return FIRST_INVENTED_STREAM + 2 * MOST + invented++;
    }

    boolean anyPrivate() {
        return streams.keySet().stream().anyMatch(Owner::isPrivate);
    }
}
