package io.accelport.allocator.internal.page;

import io.accelport.allocator.MemorySnapshot.Block;
import java.util.List;
import java.util.Objects;

/** Names the place in the user's code that allocated a block. */
public final class Site {
    private static final int LONGEST = 160;
    private static final List<String> OUR_PACKAGES = List.of("io.accelport.allocator.", "io.accelport.runtime.");

    private Site() {}

    /** Empty if no stack was recorded. */
    public static String of(Block block) {
        return block.frames().stream()
                .filter(frame -> OUR_PACKAGES.stream().noneMatch(frame.getClassName()::startsWith))
                .findFirst()
                .or(() -> block.frames().stream().findFirst())
                .map(Site::describe)
                .orElse("");
    }

    /** A frame with no class is from another language. */
    public static String describe(StackTraceElement frame) {
        if (!frame.getClassName().isEmpty()) {
            return end(frame.toString());
        }
        String file = Objects.requireNonNullElse(frame.getFileName(), "");
        String place = file.isEmpty() || file.equals("??") ? "" : " (" + end(file) + ":" + frame.getLineNumber() + ")";
        String name = frame.getMethodName();
        return (name.length() > LONGEST ? name.substring(0, LONGEST) + "..." : name) + place;
    }

    private static String end(String text) {
        return text.length() > LONGEST ? "..." + text.substring(text.length() - LONGEST) : text;
    }
}
