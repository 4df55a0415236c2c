package io.accelport.cli.replay.recording;

import io.accelport.cli.replay.pickle.Container;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Picks the frame of a recorded stack that tells its reader most. A stack is only a hint, so a bad one is ignored. */
final class Stacks {
    private static final int LONGEST_TEXT = 300;
    private static final Pattern NATIVE_FILE = Pattern.compile("^(\\?\\?)?$|\\.(c|cc|cpp|cxx|cu|h|hpp|so[.\\d]*)$");
    private static final Pattern FRAMEWORK_FILE = Pattern.compile("(^|[/\\\\])torch(_npu)?[/\\\\]");
    private static final Pattern OUR_METHOD = Pattern.compile("^io\\.accelport\\.(runtime|allocator)\\.");

    /** A backward pass has no Python on its stack, and is best known by its node. */
    private static final Pattern BACKWARD_NODE = Pattern.compile("Backward\\d*::apply");

    private static final Pattern ALLOCATOR_FUNCTION =
            Pattern.compile("(?i)allocat|unwind|traceback|gather_with_cpp|empty|^\\?*$");

    /** Best first. */
    private enum Kind {
        PROGRAM,
        FRAMEWORK,
        BACKWARD,
        NATIVE,
        ALLOCATOR
    }

    private record Frame(StackTraceElement element, Kind kind) {}

    /** A pickle shares its frames among the stacks. */
    private final IdentityHashMap<Container, Frame> known = new IdentityHashMap<>();

    /** Takes a block or a history entry. */
    Optional<StackTraceElement> siteOf(@Nullable Object owner) {
        Frame best = null;
        for (Object item : frames(owner)) {
            if (item instanceof Container dict && dict.isDict()) {
                Frame frame = known.computeIfAbsent(dict, Stacks::read);
                if (best == null || frame.kind().compareTo(best.kind()) < 0) {
                    best = frame;
                }
                if (best.kind() == Kind.PROGRAM) {
                    break;
                }
            }
        }
        return Optional.ofNullable(best).map(Frame::element);
    }

    /** PyTorch 1.13 and 2.0 keep a block's stack in the first item of its {@code history}. */
    private static List<Object> frames(@Nullable Object owner) {
        List<Object> history = list(owner, "history");
        return list(history.isEmpty() ? owner : history.get(0), "frames");
    }

    private static List<Object> list(@Nullable Object owner, String key) {
        return owner instanceof Container dict
                        && dict.isDict()
                        && dict.get(key) instanceof Container list
                        && !list.isDict()
                ? list.items()
                : List.of();
    }

    private static Frame read(Container frame) {
        String file = frame.get("filename") instanceof String text ? text : "";
        String name = frame.get("name") instanceof String text ? text : "";
        file = file.substring(Math.max(0, file.length() - LONGEST_TEXT));
        name = name.substring(0, Math.min(name.length(), LONGEST_TEXT));
        int line = frame.get("line") instanceof Long number ? Math.max(0, number.intValue()) : 0;
        return new Frame(new StackTraceElement("", name, file, line), kind(file, name));
    }

    private static Kind kind(String file, String name) {
        if (OUR_METHOD.matcher(name).find()) {
            return Kind.ALLOCATOR;
        }
        if (!NATIVE_FILE.matcher(file).find()) {
            return FRAMEWORK_FILE.matcher(file).find() ? Kind.FRAMEWORK : Kind.PROGRAM;
        }
        if (BACKWARD_NODE.matcher(name).find()) {
            return Kind.BACKWARD;
        }
        return ALLOCATOR_FUNCTION.matcher(name).find() ? Kind.ALLOCATOR : Kind.NATIVE;
    }
}
