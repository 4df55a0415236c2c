package io.accelport.allocator.internal.page;

import io.accelport.allocator.MemorySnapshot.Segment;
import java.util.List;

/** The segments just after one event of the timeline. */
record Moment(String label, long event, List<Segment> segments) {
    static String letter(int index) {
        return Character.toString('A' + index);
    }
}
