package io.accelport.cli.replay;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.zip.GZIPOutputStream;
import net.razorvine.pickle.Pickler;
import net.razorvine.pickle.Unpickler;

/** Test inputs, and a pickle library that this project did not write to make and inspect them. */
public final class Samples {
    static final Path ROOT = Path.of(System.getProperty("accelport.root", "../.."));
    static final Path ORACLE = ROOT.resolve("libraries/allocator/src/test/resources/oracle");
    static final long MIB = 1 << 20;

    private Samples() {}

    static Path trace(String name) {
        return ORACLE.resolve("traces/" + name + ".trace.gz");
    }

    /** One small snapshot, as CPython pickles it in the given protocol. */
    public static byte[] pythonSnapshot(int protocol) {
        try (InputStream content = Samples.class.getResourceAsStream("snapshot-protocol-" + protocol + ".pickle")) {
            return content.readAllBytes();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static byte[] gzip(byte[] plain) throws IOException {
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        try (OutputStream out = new GZIPOutputStream(packed)) {
            out.write(plain);
        }
        return packed.toByteArray();
    }

    static Path pickle(Path file, Object data) throws IOException {
        return Files.write(file, new Pickler().dumps(data));
    }

    static Map<String, Object> unpickle(byte[] pickle) throws IOException {
        return cast(new Unpickler().loads(pickle));
    }

    static List<Map<String, Object>> segments(Map<String, Object> snapshot) {
        return cast(snapshot.get("segments"));
    }

    static List<Map<String, Object>> history(Map<String, Object> snapshot) {
        return cast(((List<?>) snapshot.get("device_traces")).get(0));
    }

    static long number(Map<String, Object> dict, String key) {
        return ((Number) dict.get(key)).longValue();
    }

    @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"}) // A wrong guess fails the test that made it.
    private static <T> T cast(Object value) {
        return (T) value;
    }
}
