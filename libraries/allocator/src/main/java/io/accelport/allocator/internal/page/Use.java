package io.accelport.allocator.internal.page;

import io.accelport.allocator.MemorySnapshot.Block;
import java.util.Locale;

/** What a block's bytes are doing, which gives them their colour. */
enum Use {
    USED("In use"),
    WAITING("Freed, waiting for a stream"),
    STUCK("Free, in a partly used segment"),
    IDLE("Free, in a wholly free segment");

    final String description;

    Use(String description) {
        this.description = description;
    }

    static Use of(Block block, long segmentActiveBytes) {
        return switch (block.state()) {
            case ACTIVE_ALLOCATED -> USED;
            case ACTIVE_PENDING_FREE -> WAITING;
            case INACTIVE -> segmentActiveBytes == 0 ? IDLE : STUCK;
        };
    }

    String style() {
        return name().toLowerCase(Locale.ROOT);
    }
}
