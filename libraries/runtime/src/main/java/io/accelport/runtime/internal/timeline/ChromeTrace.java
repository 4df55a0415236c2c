package io.accelport.runtime.internal.timeline;

import io.accelport.runtime.internal.timeline.Span.Track;
import io.accelport.runtime.internal.timeline.Span.Work;
import java.io.IOException;
import java.io.Writer;
import java.math.BigDecimal;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Writes spans as JSON in the Trace Event Format. The format's processes are the JVM and each device, and its threads are
 * the JVM's threads and each device's streams. Each event has a line of its own.
 */
final class ChromeTrace {
    private static final int VERSION = 1;
    private static final int JVM = 1;

    /** A box on one row. The flow is the number that joins a call to its work, or 0. */
    private record Slice(Span span, long start, long end, int flow) {}

    private record Row(int process, int thread, String name, List<Slice> slices) {}

    private final Writer out;
    private final long origin;
    private final Map<String, Integer> processes = new LinkedHashMap<>(Map.of("JVM threads", JVM));

    /** By a thread's id or a stream's track. */
    private final Map<Object, Row> rows = new LinkedHashMap<>();

    private String separator = "\n";
    private int overlaps;

    ChromeTrace(Writer out, long origin) {
        this.out = out;
        this.origin = origin;
    }

    void write(List<Span> spans, long dropped) throws IOException {
        long untimed = spans.stream().filter(Span::isUntimed).count();
        out.write("{\"displayTimeUnit\":\"ns\",\"otherData\":{\"format\":\"accelport-timeline\",\"version\":" + VERSION
                + ",\"dropped\":" + dropped + ",\"untimed\":" + untimed + "},\"traceEvents\":[");
        arrange(spans);
        for (Map.Entry<String, Integer> process : processes.entrySet()) {
            label("process_name", process.getValue(), 0, process.getKey());
        }
        for (Row row : rows.values()) {
            label("thread_name", row.process(), row.thread(), row.name());
            writeRow(row);
        }
        out.write("\n]}\n");
        out.flush();
    }

    /** A device's clock is set against the JVM's by the least shift at which no work starts before its call. */
    private void arrange(List<Span> spans) {
        Map<Span, Work> timed = new HashMap<>();
        Map<Integer, Long> shifts = new HashMap<>();
        for (Span span : spans) {
            Work work = span.work;
            if (work != null) {
                timed.put(span, work);
                shifts.merge(work.track().clock(), span.start - origin - work.start(), Math::max);
            }
        }
        int flows = 0;
        for (Span span : spans) {
            Work work = timed.get(span);
            int flow = work == null ? 0 : ++flows;
            String threadName = span.threadName.isEmpty() ? "thread " + span.thread : span.threadName;
            row(span.thread, JVM, threadName).add(new Slice(span, span.start - origin, span.end - origin, flow));
            if (work != null) {
                Track track = work.track();
                long shift = shifts.getOrDefault(track.clock(), 0L);
                int process = processes.computeIfAbsent(track.device(), unused -> processes.size() + 1);
                row(track, process, track.name()).add(new Slice(span, work.start() + shift, work.end() + shift, flow));
            }
        }
    }

    /** Viewers take a thread whose id is that of a process for its main thread, so the ids start above those. */
    private List<Slice> row(Object key, int process, String name) {
        return rows.computeIfAbsent(key, unused -> new Row(process, 1000 + rows.size(), name, new ArrayList<>()))
                .slices();
    }

    private void writeRow(Row row) throws IOException {
        row.slices()
                .sort(Comparator.comparingLong(Slice::start)
                        .thenComparingLong(slice -> -slice.end())
                        .thenComparingLong(slice -> slice.span().start - origin));
        Deque<Slice> enclosing = new ArrayDeque<>();
        for (Slice slice : row.slices()) {
            while (!enclosing.isEmpty() && enclosing.getFirst().end() <= slice.start()) {
                enclosing.pop();
            }
            if (slice.span().activity == Activity.SWAP) {
                event(row, slice.span(), "i", slice.start(), "\"s\":\"g\"");
            } else if (enclosing.isEmpty()
                    || slice.end() <= enclosing.getFirst().end()) {
                enclosing.push(slice);
                String duration = "\"dur\":" + micros(slice.end() - slice.start());
                event(row, slice.span(), "X", slice.start(), duration + flow(row, slice));
            } else {
                // A row's boxes must nest, or viewers drop them. An asynchronous pair gets a row of its own.
                String id = "\"id2\":{\"local\":\"0x" + Integer.toHexString(++overlaps) + "\"}";
                event(row, slice.span(), "b", slice.start(), id);
                event(row, slice.span(), "e", slice.end(), id);
            }
        }
    }

    private static String flow(Row row, Slice slice) {
        String direction = row.process() == JVM ? "flow_out" : "flow_in";
        return slice.flow() == 0
                ? ""
                : ",\"bind_id\":\"0x" + Integer.toHexString(slice.flow()) + "\",\"" + direction + "\":true";
    }

    private void event(Row row, Span span, String phase, long time, String fields) throws IOException {
        line("{\"name\":" + quoted(span.name) + ",\"cat\":\"" + span.activity.category() + "\",\"ph\":\"" + phase
                + "\",\"pid\":" + row.process() + ",\"tid\":" + row.thread() + ",\"ts\":" + micros(time) + "," + fields
                + ",\"args\":{\"device\":" + quoted(span.device)
                + (span.detail.isEmpty() ? "" : ",\"detail\":" + quoted(span.detail))
                + (span.bytes == Span.NO_BYTES ? "" : ",\"bytes\":" + span.bytes)
                + (span.failed ? ",\"failed\":true" : "") + "}}");
    }

    private void label(String kind, int process, int thread, String name) throws IOException {
        line("{\"name\":\"" + kind + "\",\"ph\":\"M\",\"pid\":" + process + ",\"tid\":" + thread
                + ",\"args\":{\"name\":" + quoted(name) + "}}");
    }

    private void line(String event) throws IOException {
        out.write(separator);
        out.write(event);
        separator = ",\n";
    }

    private static String micros(long nanos) {
        return BigDecimal.valueOf(nanos, 3).toPlainString();
    }

    /** The result is printable ASCII without markup, so it is safe in a terminal and in a page's script too. */
    private static String quoted(String text) {
        StringBuilder json = new StringBuilder("\"");
        text.codePoints().forEach(point -> {
            if (point >= ' ' && point <= '~' && "\"\\<>&".indexOf(point) < 0) {
                json.append((char) point);
            } else {
                // Strict parsers refuse half of a surrogate pair.
                boolean half = Character.getType(point) == Character.SURROGATE;
                for (char unit : Character.toChars(half ? 0xFFFD : point)) {
                    json.append("\\u").append(HexFormat.of().toHexDigits(unit));
                }
            }
        });
        return json.append('"').toString();
    }
}
