package io.accelport.examples.search;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TextFolderTest {
    private final List<String> notes = new ArrayList<>();

    @TempDir
    Path folder;

    private List<Passage> read(Path root) throws IOException {
        return TextFolder.read(root, new EncodingOption(), notes::add);
    }

    @Test
    void aFileReadsTheSameHoweverItWasSaved() throws IOException {
        Files.writeString(folder.resolve("a"), "\ncafé\nau lait\n");
        Files.writeString(folder.resolve("b"), "\uFEFF\r\ncafé\r\nau lait");
        Files.writeString(folder.resolve("c"), "\uFEFF\rcafé\rau lait\r\r", UTF_16LE);
        assertThat(read(folder))
                .containsExactly(
                        new Passage(folder.resolve("a"), 2, "café\nau lait"),
                        new Passage(folder.resolve("b"), 2, "café\nau lait"),
                        new Passage(folder.resolve("c"), 2, "café\nau lait"));
        assertThat(notes).isEmpty();
    }

    @Test
    void onlyVisibleTextIsReadAndEachFileOnce() throws IOException {
        Path root = Files.createDirectories(folder.resolve(".notes"));
        Files.writeString(Files.createDirectories(root.resolve("sub")).resolve("text.md"), "text");
        Files.writeString(Files.createDirectories(root.resolve(".git")).resolve("HEAD"), "hidden");
        Files.writeString(root.resolve("empty"), "");
        Files.writeString(root.resolve("blank"), " \n\u00A0\u200B\n");
        Files.write(root.resolve("image.png"), new byte[] {-119, 'P', 'N', 'G', 0, 0, 0, 13});
        Files.writeString(root.resolve("large.log"), "x".repeat((int) TextFolder.LARGEST_FILE + 1));
        Files.writeString(root.resolve("old.txt"), "café au lait", ISO_8859_1);
        Files.createSymbolicLink(root.resolve("alias.md"), Path.of("sub/text.md"));
        Files.createSymbolicLink(root.resolve("sub/loop"), Path.of(".."));
        Files.createSymbolicLink(root.resolve("broken"), Path.of("nowhere"));
        Files.createSymbolicLink(root.resolve("outside"), Files.writeString(folder.resolve("other"), "linked"));

        assertThat(read(root))
                .extracting(passage -> root.relativize(passage.file()) + " " + passage.text())
                .containsExactly("old.txt caf\uFFFD au lait", "sub/text.md text", "outside linked");
        assertThat(notes)
                .satisfiesExactly(
                        note -> assertThat(note).contains("large.log", "larger than"),
                        note -> assertThat(note).contains("old.txt", "--encoding"),
                        note -> assertThat(note).contains("broken", "leads nowhere"));
    }

    @Test
    void passagesAreShortAndLoseNothing() {
        String text = "# Title\n\n" + "one two three\n".repeat(10) + "\n" + "long line ".repeat(200) + "\n\n"
                + "漢".repeat(250);
        List<Passage> passages = Passage.split(folder, text);

        assertThat(passages.get(0).text())
                .isEqualTo("# Title\n\n" + "one two three\n".repeat(10).strip());
        assertThat(passages).extracting(Passage::line).containsExactly(1, 14, 14, 14, 14, 16, 16, 16);
        assertThat(passages.stream()
                        .map(Passage::text)
                        .collect(Collectors.joining())
                        .replaceAll("\\s", ""))
                .isEqualTo(text.replaceAll("\\s", ""));
    }
}
