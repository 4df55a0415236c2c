package io.accelport.allocator.internal.page;

import io.accelport.allocator.MemorySnapshot.Block;
import java.util.List;

/** Names the place in the user's code that allocated a block. */
final class Site {
    private static final int LONGEST = 160;
    private static final List<String> OUR_PACKAGES = List.of("io.accelport.allocator.", "io.accelport.runtime.");

    private Site() {}

    /** Empty if no stack was recorded. */
    static String of(Block block) {
        return block.frames().stream()
                .filter(frame -> OUR_PACKAGES.stream().noneMatch(frame.getClassName()::startsWith))
                .findFirst()
                .or(() -> block.frames().stream().findFirst())
                .map(StackTraceElement::toString)
                .map(site -> site.length() > LONGEST ? "..." + site.substring(site.length() - LONGEST) : site)
                .orElse("");
    }
}
