package io.accelport.conformance.internal.rules;

import io.accelport.conformance.internal.programs.Search;
import io.accelport.conformance.internal.programs.Theme;

final class GeneratedRules {
    static final Chapter CHAPTER = Chapter.of(
            "Generated programs",
            rule(
                    "W1",
                    "Every kind of transfer writes exactly its range, at any size up to 1 MiB",
                    Theme.SMALL_TRANSFERS),
            rule("W2", "Every kind of transfer writes exactly its range, at larger sizes", Theme.LARGE_TRANSFERS),
            rule("W3", "Transfers work at large offsets, on either side", Theme.LARGE_OFFSETS),
            rule("W4", "Transfers work at offsets of more than 32 bits, on either side", Theme.HUGE_OFFSETS),
            rule("W5", "Every way of waiting orders every kind of work, on any stream, device and thread", Theme.ORDER),
            rule("W6", "Queues can be deep, and many streams, events and allocations live", Theme.DEPTH_AND_WIDTH),
            rule("W7", "Several threads can run programs at once", Theme.CROWD),
            rule("W8", "A wait lasts as long as it must, and idle streams and events keep working", Theme.PATIENCE),
            rule("W9", "Transfers that run at once on several streams stay apart", Theme.SIDE_BY_SIDE));

    private GeneratedRules() {}

    private static Rule rule(String id, String statement, Theme theme) {
        return new Rule(id, statement, rig -> Search.run(rig, theme));
    }
}
