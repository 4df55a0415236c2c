package io.accelport.allocator.internal.page;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.accelport.allocator.HistoryEntry;
import io.accelport.allocator.MemorySnapshot;
import io.accelport.allocator.MemorySnapshot.Segment;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** The memory report: one page that loads nothing, and whose size does not grow with the length of the run. */
public final class Page {
    private final String title;
    private final String subtitle;
    private final Timeline timeline = new Timeline();
    private final Map<String, String> figures = new LinkedHashMap<>();
    private final List<String> alarms = new ArrayList<>();
    private final List<Moment> moments = new ArrayList<>();
    private String ownersTitle = "";
    private List<List<String>> owners = List.of();
    private int firstShown;

    public Page(String title, String subtitle) {
        this.title = title;
        this.subtitle = subtitle;
    }

    /** The report on a live device. Its history ends in the snapshot's state, which fixes where it began. */
    public static Page of(MemorySnapshot snapshot) {
        List<HistoryEntry> history = snapshot.history();
        Page page = new Page(
                "Memory of " + snapshot.device(),
                history.isEmpty()
                        ? "No history was recorded, so there is no chart of memory over time."
                        : "The latest " + Html.count(history.size(), "event") + " of a running process.");
        long reserved =
                snapshot.segments().stream().mapToLong(Segment::totalSize).sum();
        long requested =
                snapshot.segments().stream().mapToLong(Segment::requestedSize).sum();
        page.figure("Reserved now", Html.size(reserved));
        page.figure("Requested now", Html.size(requested));
        reserved -= history.stream().mapToLong(Page::reservedChange).sum();
        requested -= history.stream().mapToLong(Page::requestedChange).sum();
        for (HistoryEntry entry : history) {
            reserved += reservedChange(entry);
            requested += requestedChange(entry);
            page.timeline.add(reserved, requested);
        }
        if (!history.isEmpty()) {
            page.figure("Peak reserved", Html.size(page.timeline.peakReserved()));
            page.figure("Peak requested", Html.size(page.timeline.peakRequested()));
        }
        page.figure("Segments", Html.count(snapshot.segments().size()));
        history.stream()
                .filter(entry -> entry.action() == HistoryEntry.Action.OOM)
                .reduce((earlier, later) -> later)
                .ifPresent(last -> page.alarm("Memory ran out, most recently on a request for " + Html.size(last.size())
                        + " with " + Html.size(last.address()) + " free in the driver."));
        page.moment("Now", snapshot.segments());
        return page;
    }

    public Timeline timeline() {
        return timeline;
    }

    public void figure(String name, String value) {
        figures.put(name, value);
    }

    public void alarm(String message) {
        alarms.add(message);
    }

    /** Sets the table of the code that holds the most. A row has a size, a number of blocks and a site. */
    public void owners(String title, List<List<String>> rows) {
        ownersTitle = title;
        owners = rows;
    }

    /** Adds a map of the segments as they are after the timeline's latest event. */
    public void moment(String label, List<Segment> segments) {
        moments.add(new Moment(label, timeline.events() - 1, segments));
    }

    /** Opens the page on the latest moment, and not on the first. */
    public void featureLatestMoment() {
        firstShown = moments.size() - 1;
    }

    public void writeTo(OutputStream out) throws IOException {
        String style = resource("report.css");
        String script = resource("report.js");
        Html html = new Html()
                .add("<!DOCTYPE html>\n<html lang=en>\n<meta charset=utf-8>\n")
                .add("<meta name=viewport content='width=device-width, initial-scale=1'>\n")
                .add("<meta http-equiv=Content-Security-Policy content=\"default-src 'none'; img-src data:;")
                .add(" style-src 'sha256-{}'; script-src 'sha256-{}'\">\n", digest(style), digest(script))
                .add("<link rel=icon href='data:,'>\n<title>{}</title>\n", title)
                .add("<style>" + style + "</style>\n<body>\n")
                .add("<h1>{}</h1>\n<p class=aside>{}</p>\n", title, subtitle);
        alarms.forEach(alarm -> html.add("<p class=alarm>{}</p>\n", alarm));
        html.add("<dl class=figures>\n");
        figures.forEach((name, value) -> html.add("<div><dt>{}<dd>{}</div>\n", name, value));
        html.add("</dl>\n");
        drawOwners(html);
        if (timeline.events() > 0) {
            html.add("<h2>Memory over time</h2>\n");
            new TimelineChart(html, timeline).draw(moments);
        }
        drawMoments(html);
        html.add("<script>" + script + "</script>\n</body>\n</html>\n");
        out.write(html.toString().getBytes(UTF_8));
    }

    private void drawOwners(Html html) {
        if (!owners.isEmpty()) {
            html.add("<h2>{}</h2>\n<div class=scrolls><table class=owners>\n", ownersTitle)
                    .add("<tr><th>Live<th>Blocks<th class=site>Allocated by\n");
            owners.forEach(row -> html.add("<tr><td>{}<td>{}<td class=site>{}\n", row.toArray()));
            html.add("</table></div>\n");
        }
    }

    private void drawMoments(Html html) {
        html.add(
                        "<h2>Segment map</h2>\n<p class=aside>Segments lie end to end in address order, with a gap between one")
                .add(" and the next. Point at a block for its size and address.</p>\n");
        for (int i = 0; i < moments.size(); i++) {
            html.add("<section class=moment{}>", i == firstShown ? " data-first" : "");
            if (moments.size() > 1) {
                html.add("<h3>{}. {}</h3>\n", Moment.letter(i), moments.get(i).label());
            }
            new MomentSection(html, moments.get(i).segments()).draw();
            html.add("</section>\n");
        }
    }

    private static long reservedChange(HistoryEntry entry) {
        return switch (entry.action()) {
            case SEGMENT_ALLOC, SEGMENT_MAP -> entry.size();
            case SEGMENT_FREE, SEGMENT_UNMAP -> -entry.size();
            default -> 0;
        };
    }

    private static long requestedChange(HistoryEntry entry) {
        return switch (entry.action()) {
            case ALLOC -> entry.size();
            case FREE_COMPLETED -> -entry.size();
            default -> 0;
        };
    }

    private static String resource(String name) throws IOException {
        try (InputStream content = Objects.requireNonNull(Page.class.getResourceAsStream(name), name)) {
            return new String(content.readAllBytes(), UTF_8);
        }
    }

    private static String digest(String text) {
        try {
            return Base64.getEncoder()
                    .encodeToString(MessageDigest.getInstance("SHA-256").digest(text.getBytes(UTF_8)));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("Every Java platform has SHA-256.", e);
        }
    }
}
