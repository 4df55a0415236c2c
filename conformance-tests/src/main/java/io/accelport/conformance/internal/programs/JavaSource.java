package io.accelport.conformance.internal.programs;

import io.accelport.conformance.internal.programs.Contents.Run;
import io.accelport.conformance.internal.programs.Model.Planned;
import io.accelport.conformance.internal.programs.Step.*;
import io.accelport.conformance.internal.rig.Lag;
import io.accelport.conformance.internal.rig.Rig;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Prints a program as one Java file that needs only the SPI and the plugin. It makes the calls that {@link Calls} does. */
final class JavaSource {
    /** In the template, a line with this and a name starts a helper, which is printed only if the name is used. */
    private static final String HELPER = "//: ";

    private final Rig rig;
    private final Program program;
    private final List<Planned> plan;
    private final boolean checksHandles;
    private final Map<Integer, Allocate> blocks = new HashMap<>();
    private final Set<String> numbers = new LinkedHashSet<>();
    private final Set<String> regions = new LinkedHashSet<>();
    private final List<String> lines = new ArrayList<>();

    JavaSource(Rig rig, Shape shape, Program program, Failure failure) {
        this.rig = rig;
        this.program = program;
        plan = Model.plan(shape, program.steps());
        checksHandles = failure.kind() == Failure.Kind.WRONG_HANDLE;
    }

    String text(String... comments) {
        plan.stream()
                .filter(planned -> planned.step() instanceof Delay)
                .map(Planned::device)
                .distinct()
                .forEach(device -> on(
                        device,
                        "%s = memory.allocate(%d, %s)",
                        number("scratch", device),
                        device,
                        literal(2 * lag().bytes())));
        plan.stream()
                .filter(planned -> planned.step() instanceof Transfer it && it.operation() == Operation.INVERT)
                .map(Planned::device)
                .distinct()
                .forEach(device -> on(device, "%s = loadSelfTest(%d)", number("kernel", device), device));
        plan.forEach(this::print);
        String fields = (numbers.isEmpty() ? "" : "    long " + String.join(", ", numbers) + ";\n")
                + (regions.isEmpty() ? "" : "    HostRegion " + String.join(", ", regions) + ";\n");
        String calls = lines.stream().map(line -> "        " + line + "\n").collect(Collectors.joining());
        Map<String, String> values = Map.of(
                "COMMENT", Arrays.stream(comments).map(JavaSource::comment).collect(Collectors.joining()),
                "FIELDS", fields,
                "CALLS", calls,
                "TYPE", quoted(rig.provider().info().type().name()),
                "OPTIONS", options(),
                "COPIES", Integer.toString(program.copies()),
                "ROUNDS", Integer.toString(program.dependsOnTiming() ? Math.max(5, 5 * program.rounds()) : 1));
        return java.util.regex.Pattern.compile("@([A-Z]+)@\n?")
                .matcher(template(calls))
                .replaceAll(match -> java.util.regex.Matcher.quoteReplacement(values.get(match.group(1))));
    }

    private Lag.Work lag() {
        return rig.device().lag();
    }

    private static String template(String calls) {
        try (InputStream file = Objects.requireNonNull(JavaSource.class.getResourceAsStream("Repro.java.txt"))) {
            String[] parts = new String(file.readAllBytes(), StandardCharsets.UTF_8).split("(?m)^" + HELPER, -1);
            StringBuilder text = new StringBuilder(parts[0]);
            for (int i = 1; i < parts.length; i++) {
                String[] nameAndBody = parts[i].split("\n", 2);
                if ((calls + text).contains(nameAndBody[0] + "(")) {
                    text.append('\n').append(nameAndBody[1]);
                }
            }
            return text.append("}\n").toString();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** A driver's message may hold anything, and must not end the comment. Even an escape could. */
    private static String comment(String text) {
        return "// " + text.replaceAll("[^ -~]", " ").replace('\\', '/') + "\n";
    }

    private static String quoted(String text) {
        return text.chars()
                .mapToObj(c -> c == '"' || c == '\\' || c < ' '
                        ? String.format(Locale.ROOT, "\\%03o", c)
                        : c > '~' ? String.format(Locale.ROOT, "\\u%04x", c) : Character.toString(c))
                .collect(Collectors.joining("", "\"", "\""));
    }

    private String options() {
        return new TreeMap<>(rig.subject().optionsUsed())
                .entrySet().stream()
                        .map(option -> "Map.entry(" + quoted(option.getKey()) + ", " + quoted(option.getValue()) + ")")
                        .collect(Collectors.joining(", "));
    }

    private static String literal(long number) {
        return number + (number > Integer.MAX_VALUE ? "L" : "");
    }

    private String number(String prefix, int name) {
        numbers.add(prefix + name);
        return prefix + name;
    }

    private String block(int name) {
        if (made(name).memory().onHost()) {
            regions.add("h" + name);
            return "h" + name;
        }
        return number("d", name);
    }

    private Allocate made(int name) {
        return Objects.requireNonNull(blocks.get(name));
    }

    private String stream(int name, int device) {
        return name < 0 ? "streams.defaultStream(" + device + ")" : number("s", name);
    }

    private String event(int name) {
        return number("e", name);
    }

    /** Returns an address or a region; {@code more} is an expression that is added to the offset. */
    private String at(Place place, String more, String bytes) {
        String offset = place.offset() == 0 && !more.isEmpty()
                ? more
                : literal(place.offset()) + (more.isEmpty() ? "" : " + " + more);
        if (made(place.block()).memory().onHost()) {
            return block(place.block()) + ".slice(" + offset + ", " + bytes + ")";
        }
        return block(place.block()) + (offset.equals("0") ? "" : " + " + offset);
    }

    private String checked(String kind, String call, long length, String alignment) {
        return checksHandles
                ? "claim(" + quoted(kind) + ", " + call + ", " + literal(length) + ", " + alignment + ")"
                : call;
    }

    private String released(String kind, String handle) {
        return checksHandles ? "release(" + quoted(kind) + ", " + handle + ")" : handle;
    }

    @SuppressWarnings("AnnotateFormatMethod") // That would need a dependency.
    private void on(int device, String format, Object... arguments) {
        lines.add("on(" + device + ", () -> " + String.format(Locale.ROOT, format, arguments) + ");");
    }

    private void print(Planned planned) {
        Step step = planned.step();
        int device = planned.device();
        if (step instanceof Transfer it) {
            print(it, device);
        } else if (step instanceof Allocate it) {
            blocks.put(it.block(), it);
            print(it, device, block(it.block()), literal(it.bytes()));
        } else if (step instanceof Free it) {
            print(it, device, block(it.block()), literal(made(it.block()).bytes()));
        } else if (step instanceof Remap it) {
            on(device, "%1$s = remap(%2$d, %1$s, %3$b)", block(it.block()), device, it.moves());
        } else if (step instanceof Grant it) {
            on(device, "grant(%d, %s, %d)", device, block(it.block()), it.peer());
        } else if (step instanceof EnablePeer it) {
            on(device, "peers().enableAccess(%d, %d)", device, it.peer());
        } else if (step instanceof Refuse it) {
            String call = it.memory() == Memory.PINNED
                    ? "pinned().allocatePinned"
                    : it.memory() == Memory.MAPPED ? "pages().createPage" : "memory.allocate";
            on(device, "expectRefusal(() -> %s(%d, %s))", call, device, literal(it.bytes()));
        } else if (step instanceof Write it) {
            lines.add("write(" + at(it.at(), "", literal(it.bytes())) + ", random(" + it.phase() + "));");
        } else if (step instanceof Check it) {
            for (Run run : planned.runs()) {
                String region = at(new Place(it.at().block(), run.offset()), "", literal(run.bytes()));
                String kind = run.pattern().kind().name().toLowerCase(Locale.ROOT);
                lines.add("expect(" + region + ", " + kind + "(" + run.pattern().value() + "));");
            }
        } else if (step instanceof Delay it) {
            String scratch = number("scratch", device);
            int copies = lag().lasting(it.millis()).copies();
            on(
                    device,
                    "delay(%d, %s, %s, %d, %d)",
                    device,
                    stream(it.stream(), device),
                    scratch,
                    lag().bytes(),
                    copies);
        } else if (step instanceof Pause it) {
            lines.add("Thread.sleep(" + it.millis() + ");");
        } else if (step instanceof EndThread) {
            lines.add("endThread();");
        } else if (step instanceof OnThread it) {
            lines.add("thread = " + it.thread() + ";");
        } else {
            printOnStreams(step, device, planned.least());
        }
    }

    private void print(Allocate it, int device, String name, String bytes) {
        switch (it.memory()) {
            case DEVICE -> {
                String call = "memory.allocate(" + device + ", " + bytes + ")";
                on(device, "%s = %s", name, checked("memory " + device, call, it.bytes(), "memory.alignment()"));
            }
            case MAPPED -> on(device, "%s = mapNewPages(%d, %s, %d)", name, device, bytes, it.pageBytes());
            case PINNED -> {
                String call = "pinned().allocatePinned(" + device + ", " + bytes + ")";
                on(device, "%s = HostRegion.at(%s, %s)", name, checked("pinned", call, it.bytes(), "16"), bytes);
            }
            case PAGEABLE -> lines.add(name + " = pageable(" + bytes + ");");
            case DIRECT -> lines.add(name + " = HostRegion.of(java.nio.ByteBuffer.allocateDirect(" + bytes + "));");
        }
    }

    private void print(Free it, int device, String name, String bytes) {
        String call = switch (made(it.block()).memory()) {
            case DEVICE -> "memory.free(" + device + ", " + released("memory " + device, name) + ", " + bytes + ")";
            case MAPPED -> "destroyPages(" + device + ", " + name + ")";
            case PINNED ->
                "pinned().freePinned(" + device + ", " + released("pinned", name + ".address()") + ", " + bytes + ")";
            case PAGEABLE, DIRECT -> "";
        };
        if (!call.isEmpty()) {
            on(device, "%s", it.interrupted() ? "interrupted(() -> " + call + ")" : call);
        }
    }

    private void print(Transfer it, int device) {
        boolean whole = it.pieces() == 1;
        String bytes = whole ? literal(it.bytes()) : "size";
        String from = at(it.from(), whole ? "" : "at", bytes);
        String to = at(it.to(), whole ? "" : "at", bytes);
        String start = "(" + device + ", " + stream(it.stream(), device) + ", ";
        String call = switch (it.operation()) {
            case UPLOAD -> "memory.upload" + start + from + ", " + to;
            case DOWNLOAD -> "memory.download" + start + from + ", " + to;
            case COPY -> "memory.copy" + start + from + ", " + to + ", " + bytes;
            case FILL -> "memory.fill" + start + to + ", " + bytes + ", (byte) " + it.value();
            case PEER_COPY ->
                "peers().copyPeer" + start + made(it.from().block()).device() + ", " + from + ", "
                        + made(it.to().block()).device() + ", " + to + ", " + bytes;
            case INVERT -> "invert" + start + number("kernel", device) + ", " + it.value() + ", " + to + ", " + bytes;
            case SEND -> "send" + start + from + ", " + to;
            case RECEIVE -> "receive" + start + from + ", " + to + ", random(" + it.value() + ")";
        };
        if (whole) {
            on(device, "%s)", call);
        } else {
            on(device, "inPieces(%s, %d, (at, size) -> %s))", literal(it.bytes()), it.pieces(), call);
        }
    }

    private void printOnStreams(Step step, int device, long least) {
        if (step instanceof CreateStream it) {
            String call = "streams.createStream(" + device + ", StreamPriority." + it.priority() + ")";
            on(device, "%s = %s", stream(it.stream(), device), checked("stream " + device, call, 1, "1"));
        } else if (step instanceof DestroyStream it) {
            on(
                    device,
                    "streams.destroyStream(%d, %s)",
                    device,
                    released("stream " + device, stream(it.stream(), device)));
        } else if (step instanceof CreateEvent it) {
            on(device, "%s = streams.createEvent(%d, %b)", event(it.event()), device, it.timed());
        } else if (step instanceof DestroyEvent it) {
            on(device, "streams.destroyEvent(%d, %s)", device, event(it.event()));
        } else if (step instanceof RecordEvent it) {
            if (plan.stream().anyMatch(other -> other.step() instanceof Elapsed span && span.start() == it.event())) {
                lines.add(number("before", it.event()) + " = System.nanoTime();");
            }
            String call = String.format(
                    Locale.ROOT,
                    "%1$s = streams.record(%2$d, %1$s, %3$s)",
                    event(it.event()),
                    device,
                    stream(it.stream(), device));
            on(device, "%s", it.times() == 1 ? call : "{ for (int i = 0; i < " + it.times() + "; i++) " + call + "; }");
        } else if (step instanceof WaitFor it) {
            on(device, "streams.waitFor(%d, %s, %s)", device, stream(it.stream(), device), event(it.event()));
        } else if (step instanceof Ask it) {
            String question = question(it.way(), it.subject(), device);
            on(device, "%s", least > 0 ? "expectTrue(" + question + ")" : question);
        } else if (step instanceof Await it) {
            print(it, device, least > 0);
        } else if (step instanceof Elapsed it) {
            String call = "streams.elapsedNanos(" + device + ", " + event(it.start()) + ", " + event(it.end()) + ")";
            String most =
                    "(System.nanoTime() - " + number("before", it.start()) + " + 1000000) * " + Calls.CLOCK_TOLERANCE;
            on(device, "expectWithin(%s, %s, %s)", call, literal(Calls.leastNanos(least)), most);
        }
    }

    private String question(Way way, int subject, int device) {
        return way.onStream()
                ? "streams.isIdle(" + device + ", " + stream(subject, device) + ")"
                : "streams.isFinished(" + device + ", " + event(subject) + ")";
    }

    private void print(Await it, int device, boolean canAsk) {
        String call = switch (it.way()) {
            case SYNCHRONIZE_STREAM ->
                "streams.synchronizeStream(" + device + ", " + stream(it.subject(), device) + ")";
            case SYNCHRONIZE_DEVICE -> "streams.synchronizeDevice(" + device + ")";
            case SYNCHRONIZE_EVENT -> "streams.synchronizeEvent(" + device + ", " + event(it.subject()) + ")";
            case POLL_STREAM, POLL_EVENT -> "pollUntil(() -> " + question(it.way(), it.subject(), device) + ")";
            case SIGNAL_EVENT -> "awaitSignal(" + device + ", " + event(it.subject()) + ")";
        };
        if (it.interrupted()) {
            call = "expectTrue(interrupted(() -> " + call + "))";
        }
        if (it.threads() == 1) {
            on(device, "%s", call);
        } else {
            String then = canAsk ? " expectTrue(" + question(it.way(), it.subject(), device) + ");" : "";
            lines.add("together(" + it.threads() + ", () -> bound(" + device + ", () -> { " + call + ";" + then
                    + " }));");
        }
    }
}
