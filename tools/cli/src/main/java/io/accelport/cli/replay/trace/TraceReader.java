package io.accelport.cli.replay.trace;

import io.accelport.cli.replay.input.Input;
import io.accelport.cli.replay.workload.Workload;
import io.accelport.cli.terminal.BadInputException;
import io.accelport.cli.terminal.Text;
import java.util.List;
import java.util.function.Consumer;

/** Reads and checks a whole trace before any of it runs, so that running out of memory hides no malformed line. */
public final class TraceReader {
    static final int MOST_STREAMS = 4096;
    private static final int MOST_LIVE_BLOCKS = 50_000_000;
    private static final int LINES_BETWEEN_REPORTS = 1 << 18;

    private final Lines lines;
    private final Workload workload;
    private final LiveIds live = new LiveIds();
    private long highestId = -1;

    /** Every ID below this one has been allocated. It stops rising at the first ID that is skipped. */
    private long unbrokenIds;

    private TraceReader(Input input, Workload workload) {
        this.lines = new Lines(input);
        this.workload = workload;
    }

    /** Adds the trace's events to the workload, or throws {@link BadInputException} with the file, line and cause. */
    public static void read(Input input, Workload workload, Consumer<String> progress) {
        TraceReader reader = new TraceReader(input, workload);
        while (reader.lines.next()) {
            if (!reader.lines.fields().isEmpty()) {
                reader.readEvent(reader.lines.fields());
            }
            if (reader.lines.number() % LINES_BETWEEN_REPORTS == 0) {
                progress.accept("reading: " + Text.count(workload.events()) + " events");
            }
        }
        if (workload.events() == 0) {
            throw new BadInputException(
                    input.name() + ": the file holds no events. A trace has lines such as 'a 0 4096 0' and 'f 0'.");
        }
    }

    private void readEvent(List<String> fields) {
        switch (fields.get(0)) {
            case "a", "A" -> {
                expect(4, "a ID BYTES STREAM");
                allocate(number(1, "ID"), number(2, "BYTES"), number(3, "STREAM"));
            }
            case "f", "F" -> {
                expect(2, "f ID");
                long id = number(1, "ID");
                workload.free(liveSlot(id, "free"));
                live.remove(id);
            }
            case "r", "R" -> {
                expect(3, "r ID STREAM");
                workload.recordStream(liveSlot(number(1, "ID"), "record a stream on"), number(2, "STREAM"));
            }
            case "s", "S" -> {
                expect(2, "s STREAM");
                workload.finishStream(number(1, "STREAM"));
            }
            case "e", "E" -> {
                expect(1, "e");
                workload.emptyCache();
            }
            default ->
                throw lines.error("unknown event " + Text.quote(fields.get(0))
                        + "; a line starts with a, f, r, s, e or #, and spaces or tabs separate its fields");
        }
        if (workload.streamCount() > MOST_STREAMS) {
            throw lines.error("the trace is over the limit of " + Text.count(MOST_STREAMS) + " streams");
        }
    }

    private void allocate(long id, long bytes, long stream) {
        if (bytes == 0) {
            throw lines.error("BYTES must be above 0");
        }
        if (id <= highestId) {
            if (live.slotOf(id) != LiveIds.NOT_LIVE) {
                throw lines.error("ID " + id + " is already in use; IDs are never reused");
            }
            throw lines.error(
                    id < unbrokenIds
                            ? "ID " + id + " was already used; IDs are never reused"
                            : "ID " + id + " comes after ID " + highestId + "; IDs count up and are never reused");
        }
        live.add(id, workload.allocate(bytes, stream));
        highestId = id;
        if (id == unbrokenIds) {
            unbrokenIds++;
        }
        if (workload.slots() > MOST_LIVE_BLOCKS) {
            throw lines.error("the trace is over the limit of " + Text.count(MOST_LIVE_BLOCKS) + " live blocks");
        }
    }

    private int liveSlot(long id, String verb) {
        int slot = live.slotOf(id);
        if (slot != LiveIds.NOT_LIVE) {
            return slot;
        }
        String cause = "it was already freed, or never allocated";
        if (id > highestId) {
            cause = "it was never allocated";
        } else if (id < unbrokenIds) {
            cause = "it was already freed";
        }
        throw lines.error("cannot " + verb + " block " + id + ": " + cause);
    }

    private void expect(int count, String form) {
        List<String> fields = lines.fields();
        if (fields.size() != count) {
            throw lines.error((fields.size() < count ? "too few" : "too many") + " fields in "
                    + Text.quote(String.join(" ", fields)) + "; expected '" + form + "'");
        }
    }

    private long number(int index, String name) {
        String field = lines.fields().get(index);
        for (int i = 0; i < field.length(); i++) {
            if (field.charAt(i) < '0' || field.charAt(i) > '9') {
                throw lines.error(name + " must be a whole number in plain digits, and not negative, but is "
                        + Text.quote(field));
            }
        }
        try {
            return Long.parseLong(field);
        } catch (NumberFormatException e) {
            throw lines.error(name + " is too large: " + Text.quote(field) + " is over " + Long.MAX_VALUE);
        }
    }
}
