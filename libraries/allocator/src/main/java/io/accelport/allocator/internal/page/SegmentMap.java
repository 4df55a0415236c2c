package io.accelport.allocator.internal.page;

import io.accelport.allocator.MemorySnapshot.Block;
import io.accelport.allocator.MemorySnapshot.Segment;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/**
 * Draws segments end to end at one scale, wrapped into rows like text. Blocks too narrow to see are gathered into one
 * bar, split from bottom to top by what their bytes do, so the size of the drawing does not depend on their number.
 */
final class SegmentMap {
    static final double WIDTH = 1100;
    private static final int ROW_HEIGHT = 20;
    private static final int ROW_PITCH = 24;
    private static final double NARROWEST = 4;

    private final Html html;
    private final double bytesPerPixel;
    private final Html edges = new Html();
    private final Html seams = new Html();
    private final List<Block> gathered = new ArrayList<>();
    private final Map<Use, Long> gatheredBytes = new EnumMap<>(Use.class);
    private long drawnBytes;
    private long passedBytes;

    SegmentMap(Html html, long bytesPerRow) {
        this.html = html;
        this.bytesPerPixel = bytesPerRow / WIDTH;
    }

    void draw(List<Segment> segments) {
        long total = segments.stream().mapToLong(Segment::totalSize).sum();
        int rows = (int) Math.ceil(pixels(total) / WIDTH - 1e-9);
        html.add(
                "<svg class=map viewBox='0 0 {} {}' role=img aria-label='Map of segments'>\n", WIDTH, rows * ROW_PITCH);
        for (Segment segment : segments) {
            if (pixels(segment.totalSize()) >= NARROWEST) {
                drawGathered();
                addLine(edges);
            }
            long active = segment.activeSize();
            for (Block block : segment.blocks()) {
                add(block, Use.of(block, active), segment);
            }
        }
        drawGathered();
        html.add("<path class=seams d='{}' /><path class=edges d='{}' />\n</svg>\n", seams, edges);
    }

    private void add(Block block, Use use, Segment segment) {
        if (pixels(block.size()) >= NARROWEST) {
            drawGathered();
            addLine(seams);
            passedBytes += block.size();
            html.add("<g class={}><title>{}</title>", use.style(), describe(block, use, segment));
            drawBar(use, 0, 1);
            html.add("</g>\n");
            drawnBytes = passedBytes;
            return;
        }
        gathered.add(block);
        gatheredBytes.merge(use, block.size(), Long::sum);
        passedBytes += block.size();
        if (pixels(passedBytes - drawnBytes) >= 2 * NARROWEST) {
            drawGathered();
        }
    }

    private void drawGathered() {
        if (gathered.isEmpty()) {
            return;
        }
        StringBuilder title = new StringBuilder(Html.count(gathered.size(), "small block"));
        title.append(" from ").append(Html.address(gathered.get(0).address()));
        gatheredBytes.forEach((use, size) ->
                title.append('\n').append(use.description).append(": ").append(Html.size(size)));
        html.add("<g><title>{}</title>", title);
        double filled = 0;
        for (Map.Entry<Use, Long> part : gatheredBytes.entrySet()) {
            double share = (double) part.getValue() / (passedBytes - drawnBytes);
            drawBar(part.getKey(), filled, share);
            filled += share;
        }
        html.add("</g>\n");
        gathered.clear();
        gatheredBytes.clear();
        drawnBytes = passedBytes;
    }

    /** Fills a band of the rows' height over the bytes passed and not yet drawn. */
    private void drawBar(Use use, double bottom, double share) {
        // Rounded as they will be written, so that no hairline opens between neighbours.
        double start = Math.rint(10 * pixels(drawnBytes)) / 10;
        double end = Math.rint(10 * pixels(passedBytes)) / 10;
        for (int row = (int) (start / WIDTH); row * WIDTH < end; row++) {
            double x = Math.max(0, start - row * WIDTH);
            double width = Math.min(WIDTH, end - row * WIDTH) - x;
            double y = row * ROW_PITCH + (1 - bottom - share) * ROW_HEIGHT;
            html.add(
                    "<rect class={} x='{}' y='{}' width='{}' height='{}' />",
                    use.style(),
                    x,
                    y,
                    width,
                    share * ROW_HEIGHT);
        }
    }

    private void addLine(Html path) {
        double position = pixels(passedBytes);
        if (position % WIDTH > 0.5) {
            int row = (int) (position / WIDTH);
            path.add("M{} {}v{}", position % WIDTH, row * ROW_PITCH, ROW_HEIGHT);
        }
    }

    private double pixels(long bytes) {
        return bytes / bytesPerPixel;
    }

    private static String describe(Block block, Use use, Segment segment) {
        String site = Site.of(block);
        return use.description + ": " + Html.size(block.size()) + " at " + Html.address(block.address())
                + (block.requestedSize() > 0 ? "\nRequested: " + Html.count(block.requestedSize(), "byte") : "")
                + "\nSegment: " + Html.size(segment.totalSize())
                + (site.isEmpty() ? "" : "\n" + site);
    }
}
