package io.accelport.examples.search;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.commons.io.ByteOrderMark.UTF_16BE;
import static org.apache.commons.io.ByteOrderMark.UTF_16LE;
import static org.apache.commons.io.ByteOrderMark.UTF_32BE;
import static org.apache.commons.io.ByteOrderMark.UTF_32LE;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.charset.Charset;
import java.nio.charset.CodingErrorAction;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.input.BOMInputStream;
import picocli.CommandLine.Option;

/** Turns a file's bytes into text. */
final class EncodingOption {
    @Option(
            names = "--encoding",
            paramLabel = "NAME",
            description = "The encoding of files that have no byte order mark; UTF-8 by default.")
    private Charset charset = UTF_8;

    BufferedReader reader(InputStream bytes, CodingErrorAction onBadBytes) throws IOException {
        BOMInputStream marked = BOMInputStream.builder()
                .setInputStream(bytes)
                .setByteOrderMarks(ByteOrderMark.UTF_8, UTF_16LE, UTF_16BE, UTF_32LE, UTF_32BE)
                .get();
        Charset used = marked.hasBOM() ? Charset.forName(marked.getBOMCharsetName()) : charset;
        return new BufferedReader(new InputStreamReader(
                marked, used.newDecoder().onMalformedInput(onBadBytes).onUnmappableCharacter(onBadBytes)));
    }

    /** Says what to do about a file that is in another encoding. */
    String advice() {
        return "is not " + charset + " text. Save it as UTF-8, or name its encoding, as in --encoding windows-1252.";
    }
}
