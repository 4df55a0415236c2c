package io.accelport.cli.replay;

import static io.accelport.spi.ByteSizes.format;

import io.accelport.allocator.internal.page.Page;
import io.accelport.allocator.internal.page.Site;
import io.accelport.cli.replay.recording.FailedRequest;
import io.accelport.cli.replay.recording.MemoryState;
import io.accelport.cli.replay.recording.MemoryState.SiteTotal;
import io.accelport.cli.replay.recording.Recording;
import io.accelport.cli.terminal.Table;
import io.accelport.cli.terminal.Terminal;
import io.accelport.cli.terminal.Text;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** What a snapshot itself says at the moment that matters: its last failed request, or else its peak, or else its end. */
final class Diagnosis {
    private static final int OWNERS_SHOWN = 10;
    private static final long MIB = 1 << 20;
    private static final long SMALL_SEGMENT = 2 * MIB;

    private final Recording recording;
    private final @Nullable FailedRequest failure;
    private final int position;
    private final MemoryState state;

    Diagnosis(Recording recording) {
        this.recording = recording;
        List<FailedRequest> failures = recording.failures();
        failure = failures.isEmpty() ? null : failures.get(failures.size() - 1);
        if (failure != null) {
            position = recording.positionOf(failure);
        } else {
            position = recording.hasHistory()
                    ? recording.positionOfPeak()
                    : recording.history().size();
        }
        state = recording.stateAt(position);
    }

    Recording recording() {
        return recording;
    }

    boolean ranOut() {
        return failure != null;
    }

    /** How many entries of the history come before the moment. */
    int position() {
        return position;
    }

    MemoryState state() {
        return state;
    }

    /** What the allocator could hold when it failed: the device, less what the driver and other programs took. */
    OptionalLong capacity() {
        if (failure == null || failure.deviceFree() == null) {
            return OptionalLong.empty();
        }
        long bytes = state.reserved() + (wasCapped(failure) ? 0 : failure.deviceFree());
        return bytes > 0 ? OptionalLong.of(bytes) : OptionalLong.empty();
    }

    /** The driver had room for the segment, so something else said no. */
    private boolean wasCapped(FailedRequest request) {
        long unit = request.bytes() > MIB
                        && (request.bytes() < 10 * MIB || recording.settings().expandableSegments())
                ? recording.settings().largeSegmentSize()
                : SMALL_SEGMENT;
        // Drivers keep their last few pages back.
        long slack = 32 * MIB;
        return request.deviceFree() != null
                && request.deviceFree() - slack >= (request.bytes() + unit - 1) / unit * unit;
    }

    /** The sentences about the failure; none if there was no failure. */
    List<String> headline() {
        if (failure == null) {
            return List.of();
        }
        List<String> lines = new ArrayList<>();
        lines.add("Device " + failure.device() + " ran out of memory: it asked for " + format(failure.bytes())
                + (failure.deviceFree() == null ? "" : ", and the driver had " + format(failure.deviceFree()) + " free")
                + ".");
        int count = recording.failures().size();
        if (count > 1) {
            lines.add("That was the last of " + Text.count(count) + " requests that failed on this device.");
        }
        if (failure.site() != null) {
            lines.add("The request came from " + Text.oneLine(Site.describe(failure.site())) + ".");
        }
        lines.add(holdings());
        lines.add(cause(failure));
        return lines;
    }

    String holdings() {
        return "The allocator held " + format(state.reserved()) + ": " + format(state.active()) + " live and "
                + format(state.cached()) + " cached."
                + (state.cached() == 0
                        ? ""
                        : " Of the cache, " + format(state.stuck()) + " was stuck in fragments of partly used segments,"
                                + " and the largest free block was " + format(state.largestFreeBlock()) + ".");
    }

    private String cause(FailedRequest request) {
        OptionalLong capacity = capacity();
        if (capacity.isEmpty()) {
            return "The file does not say how much memory the device had.";
        }
        if (wasCapped(request)) {
            return "The driver had room for the request, so a limit such as a memory fraction probably refused it.";
        }
        long missing = state.requested() + request.bytes() - capacity.getAsLong();
        if (missing > 0) {
            return "No setting can help: the live blocks and this request need at least " + format(missing)
                    + " more than the " + format(capacity.getAsLong()) + " that the allocator could have.";
        }
        return "The live blocks and this request would fit in the " + format(capacity.getAsLong())
                + " that the allocator could have, so the cause is fragmentation or rounding. --compare tries other settings.";
    }

    void printHeadline(Terminal terminal) {
        if (ranOut()) {
            terminal.print(String.join("\n", headline()));
            printOwners(terminal);
            terminal.print("");
        }
    }

    void printOwners(Terminal terminal) {
        List<SiteTotal> owners = owners();
        if (!owners.isEmpty()) {
            Table table = new Table("Live", "Blocks", "Allocated by").alignRight(0, 1);
            owners.forEach(owner -> table.row(cells(owner).toArray()));
            terminal.print("\n" + ownersTitle() + ":");
            terminal.print(table);
        }
    }

    void addTo(Page page) {
        if (ranOut()) {
            page.alarm(String.join("\n", headline()));
        }
        page.owners(ownersTitle(), owners().stream().map(Diagnosis::cells).toList());
    }

    void addTo(Map<String, @Nullable Object> json) {
        json.put("devices", recording.source().devices());
        json.put(
                "failed_requests",
                recording.source().failures().stream().map(this::json).toList());
        json.put("owners", owners().stream().map(Diagnosis::json).toList());
    }

    private Map<String, @Nullable Object> json(FailedRequest request) {
        Map<String, @Nullable Object> json = new LinkedHashMap<>();
        json.put("device", request.device());
        json.put("bytes", request.bytes());
        json.put("device_free", request.deviceFree());
        json.put("entry", request.index());
        json.put("site", request.site() == null ? null : Site.describe(request.site()));
        if (request.equals(failure)) {
            json.put("live", state.active());
            json.put("cached", state.cached());
            json.put("inactive_split", state.stuck());
        }
        return json;
    }

    private static Map<String, @Nullable Object> json(SiteTotal owner) {
        Map<String, @Nullable Object> json = new LinkedHashMap<>();
        json.put("site", owner.site().isEmpty() ? null : owner.site());
        json.put("bytes", owner.bytes());
        json.put("blocks", owner.blocks());
        return json;
    }

    private List<SiteTotal> owners() {
        return state.owners().stream().limit(OWNERS_SHOWN).toList();
    }

    private String ownersTitle() {
        return "The code that held the most"
                + (ranOut() ? " at the failure" : recording.hasHistory() ? " at the peak" : "");
    }

    private static List<String> cells(SiteTotal owner) {
        return List.of(
                format(owner.bytes()),
                Text.count(owner.blocks()),
                owner.site().isEmpty() ? "(no stack was recorded)" : owner.site());
    }
}
