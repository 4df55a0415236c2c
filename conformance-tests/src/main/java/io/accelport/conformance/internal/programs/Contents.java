package io.accelport.conformance.internal.programs;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The known bytes of one block, as runs. The rest is undefined, so a block of many gigabytes costs nothing. */
final class Contents {
    private final TreeMap<Long, Run> runs = new TreeMap<>();

    record Run(long offset, long bytes, Pattern pattern) {
        long end() {
            return offset + bytes;
        }

        Run within(long from, long to) {
            long start = Math.max(from, offset);
            return new Run(start, Math.min(to, end()) - start, pattern.after(start - offset));
        }
    }

    List<Run> read(long offset, long bytes) {
        return touching(offset, bytes).stream()
                .map(run -> run.within(offset, offset + bytes))
                .toList();
    }

    /** Makes a range undefined, except for the given runs in it. */
    void replace(long offset, long bytes, List<Run> known) {
        for (Run run : touching(offset, bytes)) {
            runs.remove(run.offset);
            keep(run.within(run.offset, offset));
            keep(run.within(offset + bytes, run.end()));
        }
        known.forEach(this::keep);
    }

    private void keep(Run run) {
        if (run.bytes > 0) {
            runs.put(run.offset, run);
        }
    }

    private List<Run> touching(long offset, long bytes) {
        Map.Entry<Long, Run> before = runs.lowerEntry(offset);
        long first = before != null && before.getValue().end() > offset ? before.getKey() : offset;
        return new ArrayList<>(runs.subMap(first, offset + bytes).values());
    }
}
