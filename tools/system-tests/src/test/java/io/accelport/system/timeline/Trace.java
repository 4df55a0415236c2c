package io.accelport.system.timeline;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.accelport.runtime.Timeline;
import java.io.IOException;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.List;

/** A timeline's file, as Jackson reads it. */
record Trace(String text, JsonNode root, List<JsonNode> events) {
    static Trace of(Timeline timeline) throws IOException {
        StringWriter out = new StringWriter();
        timeline.writeTo(out);
        JsonNode root = new ObjectMapper()
                .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
                .readTree(out.toString());
        List<JsonNode> events = new ArrayList<>();
        root.get("traceEvents").forEach(events::add);
        return new Trace(out.toString(), root, events);
    }

    long fact(String name) {
        return root.get("otherData").get(name).asLong();
    }

    /** Returns the events on the threads' tracks. */
    List<JsonNode> calls() {
        return in("JVM threads");
    }

    /** Returns the events on the tracks of one process, such as a device. */
    List<JsonNode> in(String process) {
        List<JsonNode> ids = events.stream()
                .filter(event -> name(event).equals("process_name")
                        && event.at("/args/name").asText().equals(process))
                .map(event -> event.get("pid"))
                .toList();
        return events.stream()
                .filter(event -> ids.contains(event.get("pid"))
                        && !event.get("ph").asText().equals("M"))
                .toList();
    }

    JsonNode first(String process, String name) {
        return in(process).stream()
                .filter(event -> name(event).equals(name))
                .findFirst()
                .orElseThrow();
    }

    static String name(JsonNode event) {
        return event.get("name").asText();
    }

    static long start(JsonNode event) {
        return Math.round(event.get("ts").asDouble() * 1000);
    }

    static long nanos(JsonNode event) {
        return Math.round(event.get("dur").asDouble() * 1000);
    }

    static long end(JsonNode event) {
        return start(event) + nanos(event);
    }
}
