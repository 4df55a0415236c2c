package io.accelport.cli.replay.input;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.accelport.cli.terminal.BadInputException;
import io.accelport.cli.terminal.Text;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.PushbackInputStream;
import java.io.Reader;
import java.nio.charset.Charset;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.commons.compress.compressors.gzip.GzipCompressorInputStream;

/** The content of a file, unpacked if it is gzipped. It is read once and in order, so a pipe serves as well. */
public final class Input {
    private static final int HEAD_BYTES = 64;
    private static final String GZIP = "\037\213";

    /** Protocols 2 and later announce themselves; the older two start with a container or a class. */
    private static final Pattern PICKLE = Pattern.compile("\\x80|\\([dlic]|[}\\]][q(]|c[\\w.]+\\n[\\w.]+\\n");

    private static final List<Map.Entry<String, String>> OTHER_FORMATS = List.of(
            Map.entry("PK\003\004", "a zip archive. Unpack it; if torch.save wrote it, use pickle.dump instead"),
            Map.entry("\3757zXZ", "compressed with xz. Unpack it, or use gzip"),
            Map.entry("(\265/\375", "compressed with zstd. Unpack it, or use gzip"),
            Map.entry("BZh", "compressed with bzip2. Unpack it, or use gzip"),
            Map.entry(GZIP, "gzipped twice. Unpack it once"),
            Map.entry("version https://git-lfs", "a Git LFS pointer. Run 'git lfs pull' to get the file itself"),
            Map.entry("<", "an HTML or XML page, not a trace or a snapshot"),
            Map.entry("{", "JSON. A snapshot must be a pickle, as torch.cuda.memory._dump_snapshot writes it"));

    private final String name;
    private final InputStream content;
    private final String head;
    private final boolean gzipped;

    private Input(String name, InputStream source, boolean gzipped) throws IOException {
        this.gzipped = gzipped;
        PushbackInputStream content = new PushbackInputStream(source, HEAD_BYTES);
        byte[] head = readHead(content);
        content.unread(head);
        this.name = name;
        this.content = content;
        this.head = new String(head, ISO_8859_1);
    }

    /** The caller closes the source. */
    public static Input of(String name, InputStream source) {
        String shown = Text.oneLine(name);
        boolean gzipped = false;
        try {
            Input input = new Input(shown, source, false);
            gzipped = input.head.startsWith(GZIP);
            if (gzipped) {
                input = new Input(shown, gunzip(input.content), true);
            }
            for (Map.Entry<String, String> format : OTHER_FORMATS) {
                if (input.head.startsWith(format.getKey())) {
                    throw new BadInputException(shown + ": this file is " + format.getValue() + ".");
                }
            }
            return input;
        } catch (IOException e) {
            throw new BadInputException(shown + ": " + describe(e, gzipped), e);
        }
    }

    /** Says why reading failed. */
    public String describe(IOException failure) {
        return describe(failure, gzipped);
    }

    private static String describe(IOException failure, boolean gzipped) {
        if (failure instanceof EOFException) {
            return "the gzip data is truncated; copy the file again";
        }
        return (gzipped ? "the gzip data is damaged: " : "cannot read: ") + failure.getMessage();
    }

    /** The file's name, fit for a message. */
    public String name() {
        return name;
    }

    public boolean isPickle() {
        return PICKLE.matcher(head).lookingAt();
    }

    public InputStream bytes() {
        return content;
    }

    /** The content as text. A byte-order mark stays in it, and what cannot be decoded is replaced. */
    public Reader text() {
        return new InputStreamReader(content, charset());
    }

    private Charset charset() {
        if (head.startsWith("\377\376\0\0")) {
            return Charset.forName("UTF-32LE");
        }
        if (head.startsWith("\0\0\376\377")) {
            return Charset.forName("UTF-32BE");
        }
        // A trace starts with an ASCII character, so even without a mark UTF-16 shows as one zero byte in two.
        boolean firstIsZero = head.startsWith("\0");
        boolean secondIsZero = head.startsWith("\0", 1);
        if (head.startsWith("\377\376") || (secondIsZero && !firstIsZero)) {
            return UTF_16LE;
        }
        return head.startsWith("\376\377") || (firstIsZero && !secondIsZero) ? UTF_16BE : UTF_8;
    }

    private static byte[] readHead(InputStream content) throws IOException {
        return content.readNBytes(HEAD_BYTES);
    }

    /** The JDK's decoder takes a damaged header of a later member for the end of the file. */
    private static InputStream gunzip(InputStream packed) throws IOException {
        return GzipCompressorInputStream.builder()
                .setInputStream(packed)
                .setDecompressConcatenated(true)
                .get();
    }
}
