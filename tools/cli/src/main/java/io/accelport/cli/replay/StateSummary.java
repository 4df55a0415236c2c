package io.accelport.cli.replay;

import static io.accelport.spi.ByteSizes.format;

import io.accelport.allocator.internal.page.Page;
import io.accelport.cli.replay.recording.MemoryState;
import io.accelport.cli.terminal.Table;
import io.accelport.cli.terminal.Terminal;
import io.accelport.cli.terminal.Text;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Tells people and scripts what a snapshot with no history shows. */
record StateSummary(Path file, Diagnosis diagnosis) {
    Map<String, @Nullable Object> json() {
        MemoryState state = diagnosis.state();
        Map<String, @Nullable Object> json = new LinkedHashMap<>();
        json.put("file", file.toString());
        json.put("mode", "state");
        json.put("device", diagnosis.recording().device());
        json.put("events", 0);
        json.put("settings", diagnosis.recording().settingsText());
        json.put("final_requested", state.requested());
        json.put("final_allocated", state.allocated());
        json.put("final_active", state.active());
        json.put("final_reserved", state.reserved());
        json.put("final_segments", state.plainSegments().count());
        json.put("final_inactive_split", state.stuck());
        json.put("largest_free_block", state.largestFreeBlock());
        diagnosis.addTo(json);
        return json;
    }

    void print(Terminal terminal) {
        terminal.print(Text.oneLine(file.toString()) + ": " + subject() + "\n");
        Table table = new Table("", "").alignRight(1);
        figures().forEach(table::row);
        terminal.print(table);
        if (!diagnosis.ranOut()) {
            diagnosis.printOwners(terminal);
        }
    }

    Page page() {
        Page page = new Page("Memory of " + file.getFileName(), "This is " + subject() + ".");
        diagnosis.addTo(page);
        figures().forEach(page::figure);
        page.moment("When the snapshot was taken", diagnosis.state().segments());
        return page;
    }

    private String subject() {
        return "the state of device " + diagnosis.recording().device() + ", which has no allocation history";
    }

    private Map<String, String> figures() {
        MemoryState state = diagnosis.state();
        Map<String, String> figures = new LinkedHashMap<>();
        figures.put("Reserved", format(state.reserved()));
        figures.put("Live", format(state.active()));
        figures.put("Requested", format(state.requested()));
        figures.put("Cached", format(state.cached()));
        figures.put("Stuck in fragments", format(state.stuck()));
        figures.put("Largest free block", format(state.largestFreeBlock()));
        figures.put("Segments", Text.count(state.segments().size()));
        return figures;
    }
}
