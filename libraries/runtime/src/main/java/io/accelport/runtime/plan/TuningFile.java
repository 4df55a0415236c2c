package io.accelport.runtime.plan;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.accelport.runtime.Device;
import io.accelport.spi.BadArgumentException;
import io.accelport.spi.DeviceProperties;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.locks.ReentrantLock;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.zip.CRC32;

/**
 * The stored form of plans' choices, which is ASCII text. The first line has the version, and the last the CRC-32 of the
 * lines before it. Each other line is one choice, with tabs between its fields: the device type, the model, the driver,
 * the step, the chosen alternative and then all alternatives. A character outside printable ASCII, or a percent sign, is a
 * percent sign and four hexadecimal digits.
 */
final class TuningFile {
    private static final String VERSION = "1";
    private static final String HEADER = "accelport-tuning ";
    private static final String CHECKSUM = "crc32 ";
    private static final int LARGEST = 16 << 20;
    private static final int FIRST_ALTERNATIVE = 5;
    private static final Pattern TO_ESCAPE = Pattern.compile("[^ -$&-~]");
    private static final Pattern ESCAPED = Pattern.compile("%(\\p{XDigit}{4})");

    /** So that two threads' updates of one file both survive. */
    private static final ReentrantLock UPDATING = new ReentrantLock();

    /** What decides which alternative is the fastest. The ordinal does not, so equal devices share their choices. */
    record Target(String type, String model, String driver) {
        static Target of(Device device) {
            DeviceProperties properties = device.properties();
            StringBuilder model = new StringBuilder(properties.name());
            properties.architecture().ifPresent(name -> model.append(", ").append(name));
            properties
                    .computeUnits()
                    .ifPresent(units -> model.append(", ").append(units).append(" units"));
            return new Target(device.id().type().name(), model.toString(), device.driverName());
        }
    }

    /** A step on a target. With other alternatives it is another step, since a new one may be the fastest. */
    record Key(Target target, String step, List<String> alternatives) {}

    private TuningFile() {}

    /** Returns the choices. A file that does not exist has none. */
    static Map<Key, String> read(Path file) throws IOException {
        Map<Key, String> choices = new LinkedHashMap<>();
        if (Files.isDirectory(file)) {
            throw new BadArgumentException(file + " is a folder, and not a tuning file.");
        }
        byte[] bytes;
        try (InputStream in = Files.newInputStream(file)) {
            bytes = in.readNBytes(LARGEST + 1);
        } catch (NoSuchFileException notSavedYet) {
            return choices;
        }
        // Version control and editors change line ends, and add a byte order mark or a last empty line.
        List<String> lines = new String(bytes, UTF_8)
                .replaceFirst("^\uFEFF", "")
                .strip()
                .lines()
                .toList();
        if (bytes.length > LARGEST || lines.isEmpty() || !lines.get(0).matches(HEADER + "\\d{1,9}")) {
            throw new BadArgumentException(file + " is not a tuning file: those start with the line '" + HEADER
                    + VERSION + "' and are smaller than 16 MiB.");
        } else if (!lines.get(0).equals(HEADER + VERSION)) {
            throw new BadArgumentException(file + " is a tuning file of version "
                    + lines.get(0).substring(HEADER.length()) + ", and this release reads version " + VERSION
                    + ". Use a later release, or tune again into another file.");
        }
        int last = lines.size() - 1;
        if (!lines.get(last).equals(checksumOf(lines.subList(0, last)))) {
            throw damaged(
                    file,
                    lines.get(last).startsWith(CHECKSUM)
                            ? "its checksum does not match"
                            : "its last line is not its checksum");
        }
        for (int line = 1; line < last; line++) {
            List<String> fields = Arrays.stream(lines.get(line).split("\t", -1))
                    .map(TuningFile::unescape)
                    .toList();
            List<String> alternatives = fields.stream().skip(FIRST_ALTERNATIVE).toList();
            if (alternatives.isEmpty() || !alternatives.contains(fields.get(4))) {
                throw damaged(file, "line " + (line + 1) + " is not a choice");
            }
            Target target = new Target(fields.get(0), fields.get(1), fields.get(2));
            choices.put(new Key(target, fields.get(3), alternatives), fields.get(4));
        }
        return choices;
    }

    /** Adds choices to a file, in place of those with the same keys. A reader sees the old file or the new one. */
    static void update(Path file, Map<Key, String> changes) throws IOException {
        UPDATING.lock();
        try {
            Map<Key, String> choices = read(file);
            choices.putAll(changes);
            List<String> lines = new ArrayList<>(List.of(HEADER + VERSION));
            choices.forEach((key, choice) -> lines.add(lineOf(key, choice)));
            lines.add(checksumOf(lines));
            String text = String.join("\n", lines) + "\n";
            if (text.length() > LARGEST) {
                throw new BadArgumentException(file + " would grow beyond 16 MiB. Save the tuning in another file.");
            }
            replace(Files.exists(file) ? file.toRealPath() : file.toAbsolutePath(), text);
        } finally {
            UPDATING.unlock();
        }
    }

    private static void replace(Path file, String text) throws IOException {
        Path folder = file.getParent();
        if (folder != null && !Files.isDirectory(folder)) {
            Files.createDirectories(folder);
        }
        Path draft = file.resolveSibling("." + UUID.randomUUID() + ".tmp");
        try {
            Files.writeString(draft, text, StandardOpenOption.CREATE_NEW, StandardOpenOption.DSYNC);
            Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
        } finally {
            Files.deleteIfExists(draft);
        }
    }

    private static String lineOf(Key key, String choice) {
        Target target = key.target();
        List<String> fields =
                new ArrayList<>(List.of(target.type(), target.model(), target.driver(), key.step(), choice));
        fields.addAll(key.alternatives());
        return fields.stream().map(TuningFile::escape).collect(Collectors.joining("\t"));
    }

    private static String checksumOf(List<String> lines) {
        CRC32 crc = new CRC32();
        lines.forEach(line -> crc.update((line + "\n").getBytes(UTF_8)));
        return CHECKSUM + HexFormat.of().toHexDigits((int) crc.getValue());
    }

    private static String escape(String text) {
        return TO_ESCAPE
                .matcher(text)
                .replaceAll(found -> found.group()
                        .chars()
                        .mapToObj(unit -> "%" + HexFormat.of().toHexDigits((char) unit))
                        .collect(Collectors.joining()));
    }

    private static String unescape(String field) {
        return ESCAPED.matcher(field)
                .replaceAll(found ->
                        Matcher.quoteReplacement(String.valueOf((char) HexFormat.fromHexDigits(found.group(1)))));
    }

    private static BadArgumentException damaged(Path file, String sign) {
        return new BadArgumentException(
                "The tuning file " + file + " is damaged or was edited: " + sign + ". Delete it and tune again.");
    }
}
