package io.accelport.allocator.internal.page;

import static java.util.Comparator.comparingLong;

import io.accelport.allocator.MemorySnapshot.Block;
import io.accelport.allocator.MemorySnapshot.BlockState;
import io.accelport.allocator.MemorySnapshot.Segment;
import io.accelport.allocator.PoolId;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Shows one moment: where the reserved bytes are, a map for each pool, and the segments that strand the most. */
final class MomentSection {
    private static final int MOST_GROUPS = 12;
    private static final int LARGE_ROWS = 16;
    private static final int SMALL_ROWS = 4;
    private static final int WORST_SEGMENTS = 8;

    private record Group(String name, List<Segment> segments) {}

    private final Html html;
    private final List<Segment> segments;

    MomentSection(Html html, List<Segment> segments) {
        this.html = html;
        this.segments = segments;
    }

    void draw() {
        if (segments.isEmpty()) {
            html.add("<p>No memory is reserved.</p>\n");
            return;
        }
        drawLegend();
        drawPools(false, LARGE_ROWS);
        drawPools(true, SMALL_ROWS);
        drawWorstSegments();
    }

    private void drawLegend() {
        Map<Use, Long> bytes = new EnumMap<>(Use.class);
        for (Segment segment : segments) {
            long active = segment.activeSize();
            for (Block block : segment.blocks()) {
                bytes.merge(Use.of(block, active), block.size(), Long::sum);
            }
        }
        html.add("<p class=legend>");
        bytes.forEach((use, size) ->
                html.add("<span><i class={}></i>{}: <b>{}</b></span>", use.style(), use.description, Html.size(size)));
        html.add("</p>\n");
    }

    /** All pools of one kind share a scale, so that they can be compared by eye. */
    private void drawPools(boolean small, int mostRows) {
        List<Segment> ofKind =
                segments.stream().filter(segment -> segment.isSmall() == small).toList();
        long bytesPerRow = Math.max(small ? 8 << 20 : 32 << 20, 2 * Long.highestOneBit(size(ofKind) / mostRows));
        for (Group group : groups(ofKind)) {
            html.add(
                    "<h3>{} blocks, {}<span>{} in {}; a row is {}</span></h3>\n",
                    small ? "Small" : "Large",
                    group.name(),
                    Html.size(size(group.segments())),
                    Html.count(group.segments().size(), "segment"),
                    Html.size(bytesPerRow).replace(".00", ""));
            new SegmentMap(html, bytesPerRow).draw(group.segments());
        }
    }

    /** Largest first, and the many smallest as one. */
    private static List<Group> groups(List<Segment> segments) {
        Map<String, List<Segment>> byOwner = new LinkedHashMap<>();
        segments.forEach(segment -> byOwner.computeIfAbsent(owner(segment), name -> new ArrayList<>())
                .add(segment));
        List<Group> groups = new ArrayList<>();
        byOwner.forEach((name, members) -> groups.add(new Group(name, members)));
        groups.sort(comparingLong(group -> -size(group.segments())));
        if (groups.size() > MOST_GROUPS) {
            List<Group> rest = groups.subList(MOST_GROUPS - 1, groups.size());
            Group others = new Group(
                    Html.count(rest.size()) + " other streams and pools",
                    rest.stream().flatMap(group -> group.segments().stream()).toList());
            rest.clear();
            groups.add(others);
        }
        return groups;
    }

    private void drawWorstSegments() {
        record Partial(Segment segment, long free) {}
        List<Partial> worst = segments.stream()
                .map(segment -> new Partial(segment, segment.totalSize() - segment.activeSize()))
                .filter(partial ->
                        partial.free() > 0 && partial.free() < partial.segment().totalSize())
                .sorted(comparingLong(Partial::free).reversed())
                .limit(WORST_SEGMENTS)
                .toList();
        if (worst.isEmpty()) {
            return;
        }
        html.add("<h3>Partly used segments with the most free memory</h3>\n<div class=scrolls><table>\n")
                .add("<tr><th>Address<th>Owner<th>Size<th>Free<th>Largest hole<th class=site>Held by\n");
        for (Partial partial : worst) {
            Segment segment = partial.segment();
            List<Block> held = segment.blocks().stream()
                    .filter(block -> block.state() != BlockState.INACTIVE)
                    .toList();
            long hole = segment.blocks().stream()
                    .filter(block -> block.state() == BlockState.INACTIVE)
                    .mapToLong(Block::size)
                    .max()
                    .orElse(0);
            String site =
                    held.stream().max(comparingLong(Block::size)).map(Site::of).orElse("");
            html.add("<tr><td>{}<td>{}", Html.address(segment.address()), owner(segment))
                    .add(
                            "<td>{}<td>{}<td>{}",
                            Html.size(segment.totalSize()),
                            Html.size(partial.free()),
                            Html.size(hole))
                    .add("<td class=site>{} in {}", Html.size(segment.activeSize()), Html.count(held.size(), "block"))
                    .add("{}\n", site.isEmpty() ? "" : "; the largest is from " + site);
        }
        html.add("</table></div>\n");
    }

    private static String owner(Segment segment) {
        return "stream " + Html.stream(segment.stream())
                + (segment.pool().equals(PoolId.DEFAULT) ? "" : ", pool " + segment.pool());
    }

    private static long size(List<Segment> segments) {
        return segments.stream().mapToLong(Segment::totalSize).sum();
    }
}
