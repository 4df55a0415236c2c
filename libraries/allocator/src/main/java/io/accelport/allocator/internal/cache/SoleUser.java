package io.accelport.allocator.internal.cache;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The one stream that allocates from a stitched {@link SharedPool} for now. Its frees are free at once and cost no event,
 * so placement does not depend on when work finishes, and repeated work finds its aliases again. In return it notes when
 * it last freed a part of each page. The caller holds the shared pool's spin lock.
 */
final class SoleUser {
    /** Neighbouring pages of one range. */
    record Run(Segment range, long start, long end) {}

    final StreamCache stream;

    /** For each page of a range, the stream's progress at the latest free; 0 if there was none. */
    private final Map<Segment, long[]> freedAt = new LinkedHashMap<>();

    SoleUser(StreamCache stream) {
        this.stream = stream;
    }

    void noteFree(Block block) {
        Segment range = block.segment;
        int end = pageOf(range, block.end() - 1) + 1;
        long[] pages = freedAt.get(range);
        if (pages == null || pages.length < end) {
            pages = pages == null ? new long[end] : Arrays.copyOf(pages, Math.max(end, 2 * pages.length));
            freedAt.keySet().removeIf(Segment::isReleased);
            freedAt.put(range, pages);
        }
        KnownProgress progress = stream.progress;
        Arrays.fill(pages, pageOf(range, block.address), end, progress == null ? 1 : progress.now());
    }

    /** Returns the pages that the stream's unfinished work may use although it has freed them, lowest first. */
    List<Run> busyRuns() {
        List<Run> runs = new ArrayList<>();
        freedAt.forEach((range, pages) -> {
            long pageSize = range.table().pageSize;
            for (int page = 0; page < pages.length; page++) {
                int first = page;
                while (page < pages.length && isBusy(pages[page])) {
                    page++;
                }
                if (page > first) {
                    runs.add(new Run(range, range.address + first * pageSize, range.address + page * pageSize));
                }
            }
        });
        return runs;
    }

    private boolean isBusy(long freed) {
        KnownProgress progress = stream.progress;
        return freed != 0 && (progress == null || !progress.hasFinished(freed));
    }

    private static int pageOf(Segment range, long address) {
        return Math.toIntExact((address - range.address) / range.table().pageSize);
    }
}
