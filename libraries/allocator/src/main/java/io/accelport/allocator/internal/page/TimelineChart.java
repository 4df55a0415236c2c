package io.accelport.allocator.internal.page;

import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;

/** Draws a {@link Timeline} as two stepped areas, with a lettered marker for each moment that has a map. */
final class TimelineChart {
    private static final double LEFT = 70;
    private static final double RIGHT = 1084;
    private static final double TOP = 28;
    private static final double BOTTOM = 300;
    private static final double MARKER_ROOM = 22;

    private final Html html;
    private final Timeline timeline;
    private final long byteStep;
    private final long ceiling;

    TimelineChart(Html html, Timeline timeline) {
        this.html = html;
        this.timeline = timeline;
        long peak = Math.max(1, Math.max(timeline.peakReserved(), timeline.peakRequested()));
        byteStep = Math.max(1, Long.highestOneBit(peak / 3));
        ceiling = (peak / byteStep + 1) * byteStep;
    }

    void draw(List<Moment> moments) {
        html.add("<p class=legend><span><i class=reserved></i>Reserved from the driver</span>")
                .add("<span><i class=requested></i>Requested by the program</span><output></output></p>\n")
                .add("<svg class=timeline viewBox='0 0 1100 342' role=img aria-label='Memory over time'")
                .add(" data-left='{}' data-right='{}'", LEFT, RIGHT)
                .add(" data-events='{}' data-stride='{}'", timeline.events(), timeline.eventsPerSample())
                .add(
                        " data-reserved='{}' data-requested='{}'>\n",
                        list(timeline.reserved()),
                        list(timeline.requested()));
        drawAxes();
        drawArea("reserved", timeline.reserved());
        drawArea("requested", timeline.requested());
        drawMarkers(moments);
        html.add("<line class=cursor y1='{}' y2='{}' visibility=hidden />\n</svg>\n", TOP, BOTTOM);
        if (timeline.eventsPerSample() > 1) {
            html.add(
                    "<p class=aside>Each step shows the highest value in {} events.</p>\n",
                    Html.count(timeline.eventsPerSample()));
        }
    }

    private void drawAxes() {
        for (long bytes = 0; bytes <= ceiling; bytes += byteStep) {
            html.add("<line class=grid x1='{}' x2='{}' y1='{}' y2='{}' />", LEFT, RIGHT, y(bytes), y(bytes));
            String label = bytes == 0 ? "0" : Html.size(bytes).replace(".00", "");
            html.add("<text x='{}' y='{}' text-anchor=end>{}</text>\n", LEFT - 8, y(bytes) + 4, label);
        }
        long step = roundStep(timeline.events() / 8);
        for (long event = 0; event <= timeline.events(); event += step) {
            String anchor = x(event) > RIGHT - 30 ? "end" : "middle";
            html.add("<line class=grid x1='{}' x2='{}' y1='{}' y2='{}' />", x(event), x(event), BOTTOM, BOTTOM + 5);
            html.add(
                    "<text x='{}' y='{}' text-anchor={}>{}</text>\n", x(event), BOTTOM + 19, anchor, Html.count(event));
        }
        html.add("<text x='{}' y='{}' text-anchor=middle>allocator events</text>\n", (LEFT + RIGHT) / 2, BOTTOM + 38);
    }

    private void drawArea(String series, long[] samples) {
        html.add("<path class={} d='M{} {}", series, LEFT, BOTTOM);
        for (int i = 0; i < samples.length; i++) {
            if (i == 0 || samples[i] != samples[i - 1]) {
                html.add("H{}V{}", x(i * timeline.eventsPerSample()), y(samples[i]));
            }
        }
        html.add("H{}V{}' />\n", RIGHT, BOTTOM);
    }

    /** From the right, so that a letter which would cover another moves left and stays on the chart. */
    private void drawMarkers(List<Moment> moments) {
        double free = RIGHT;
        for (int i = moments.size() - 1; i >= 0; i--) {
            double x = x(moments.get(i).event() + 1);
            double letterX = Math.min(x, free);
            free = letterX - MARKER_ROOM;
            html.add("<g class=marker><title>{}</title>", moments.get(i).label())
                    .add("<path d='M{} {}L{} {}V{}' />", letterX, TOP - 16, x, TOP, BOTTOM)
                    .add("<circle cx='{}' cy='{}' r=9 />", letterX, TOP - 16)
                    .add("<text x='{}' y='{}' text-anchor=middle>{}</text></g>\n", letterX, TOP - 12, Moment.letter(i));
        }
    }

    private double x(long event) {
        return LEFT + (RIGHT - LEFT) * event / timeline.events();
    }

    private double y(long bytes) {
        return BOTTOM - (BOTTOM - TOP) * bytes / ceiling;
    }

    /** The first of 1, 2, 5, 10, 20 and so on that is not below the given step. */
    private static long roundStep(long least) {
        for (long power = 1; ; power *= 10) {
            for (long factor : new long[] {1, 2, 5}) {
                if (factor * power >= least) {
                    return factor * power;
                }
            }
        }
    }

    private static String list(long[] samples) {
        return Arrays.stream(samples).mapToObj(Long::toString).collect(Collectors.joining(","));
    }
}
