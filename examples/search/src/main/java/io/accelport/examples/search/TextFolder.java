package io.accelport.examples.search;

import io.accelport.spi.ByteSizes;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.CodingErrorAction;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Collects the passages of the text files under a folder. It leaves out binary files and hidden names. */
final class TextFolder {
    /** Anything larger is a log or a data set, and would keep a CPU busy for many minutes. */
    static final long LARGEST_FILE = 4L << 20;

    private final EncodingOption encoding;
    private final Consumer<String> notes;
    private final List<Passage> passages = new ArrayList<>();
    private final Set<Path> seen = new HashSet<>();

    /** Links wait until the end, so that a file is found under its own name if it has one here. */
    private final Deque<Path> links = new ArrayDeque<>();

    private TextFolder(EncodingOption encoding, Consumer<String> notes) {
        this.encoding = encoding;
        this.notes = notes;
    }

    /** Reads each file once, in order of name, and tells {@code notes} of those that it cannot read. */
    static List<Passage> read(Path folder, EncodingOption encoding, Consumer<String> notes) throws IOException {
        TextFolder walk = new TextFolder(encoding, notes);
        walk.visit(folder);
        while (!walk.links.isEmpty()) {
            walk.visitOrNote(walk.links.remove());
        }
        return walk.passages;
    }

    private void visitOrNote(Path path) {
        try {
            visit(path);
        } catch (IOException e) {
            notes.accept("Skipped " + path + ", which " + (Files.exists(path) ? "cannot be read." : "leads nowhere."));
        }
    }

    private void visit(Path path) throws IOException {
        BasicFileAttributes attributes = Files.readAttributes(path, BasicFileAttributes.class);
        if (!seen.add(path.toRealPath())) {
            return;
        }
        if (attributes.isDirectory()) {
            visitEntries(path);
        } else if (attributes.isRegularFile()) {
            readFile(path, attributes.size());
        }
    }

    private void visitEntries(Path folder) throws IOException {
        List<Path> entries;
        try (Stream<Path> all = Files.list(folder)) {
            entries = all.filter(entry -> !String.valueOf(entry.getFileName()).startsWith("."))
                    .sorted()
                    .toList();
        }
        for (Path entry : entries) {
            if (Files.isSymbolicLink(entry)) {
                links.add(entry);
            } else {
                visitOrNote(entry);
            }
        }
    }

    private void readFile(Path file, long size) throws IOException {
        try (InputStream bytes = Files.newInputStream(file);
                BufferedReader reader = encoding.reader(bytes, CodingErrorAction.REPLACE)) {
            if (isBinary(reader)) {
                return;
            }
            if (size > LARGEST_FILE) {
                notes.accept("Skipped " + file + ", which is larger than " + ByteSizes.format(LARGEST_FILE) + ".");
                return;
            }
            String text = reader.lines().collect(Collectors.joining("\n"));
            if (text.indexOf('\uFFFD') >= 0) {
                notes.accept("Some characters are missing: " + file + " " + encoding.advice());
            }
            passages.addAll(Passage.split(file, text));
        }
    }

    /** As for Git and grep, a file is binary if it has a zero near its start. */
    private static boolean isBinary(BufferedReader reader) throws IOException {
        char[] start = new char[8000];
        reader.mark(start.length);
        int length = Math.max(0, reader.read(start));
        reader.reset();
        return new String(start, 0, length).indexOf(0) >= 0;
    }
}
