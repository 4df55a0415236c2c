package io.accelport.transport.collective;

import io.accelport.transport.TransportException;
import io.accelport.transport.TransportException.Reason;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.slf4j.LoggerFactory;

/**
 * Each rank keeps one file of three lines: a random id, a digest of all the ids that it has seen, and its card. They have
 * met when all digests agree, which a file from an earlier run cannot, since it has not seen this run's ids.
 */
record FolderRendezvous(Path folder) implements Rendezvous {
    private record Sheet(String id, String seen, String card) {}

    @Override
    public List<String> exchange(String name, int worldSize, int rank, String card, Duration timeout) {
        Deadline deadline = new Deadline(timeout);
        Sheet own = new Sheet(UUID.randomUUID().toString(), "", card);
        try {
            Files.createDirectories(folder);
            write(name, rank, own);
            while (true) {
                List<Sheet> sheets = new ArrayList<>();
                StringBuilder ids = new StringBuilder();
                for (int other = 0; other < worldSize; other++) {
                    sheets.add(other == rank ? own : read(name, other));
                    ids.append(sheets.get(other).id()).append(' ');
                }
                String seen = UUID.nameUUIDFromBytes(ids.toString().getBytes(StandardCharsets.UTF_8))
                        .toString();
                if (!seen.equals(own.seen())) {
                    own = new Sheet(own.id(), seen, card);
                    write(name, rank, own);
                }
                List<Integer> missing = new ArrayList<>();
                for (int other = 0; other < worldSize; other++) {
                    if (other != rank && !sheets.get(other).seen().equals(seen)) {
                        missing.add(other);
                    }
                }
                if (missing.isEmpty()) {
                    return sheets.stream().map(Sheet::card).toList();
                }
                deadline.pause(() -> "the ranks " + missing + " of '" + name + "' in " + folder);
            }
        } catch (IOException e) {
            throw new TransportException(Reason.CONNECTION, "Cannot meet in the folder " + folder + ": " + e, e);
        }
    }

    @Override
    public void leave(String name, int rank) {
        try {
            Files.deleteIfExists(fileOf(name, rank));
        } catch (IOException e) {
            LoggerFactory.getLogger(Rendezvous.class).warn("Cannot remove {}", fileOf(name, rank), e);
        }
    }

    private Path fileOf(String name, int rank) {
        return folder.resolve(URLEncoder.encode(name, StandardCharsets.UTF_8) + ".rank" + rank);
    }

    private void write(String name, int rank, Sheet sheet) throws IOException {
        Path draft = folder.resolve(sheet.id() + ".draft");
        Files.writeString(draft, sheet.id() + "\n" + sheet.seen() + "\n" + sheet.card());
        Files.move(draft, fileOf(name, rank), StandardCopyOption.ATOMIC_MOVE);
    }

    private Sheet read(String name, int rank) throws IOException {
        String[] lines;
        try {
            lines = Files.readString(fileOf(name, rank), StandardCharsets.UTF_8).split("\n", 3);
        } catch (NoSuchFileException notYet) {
            lines = new String[0];
        }
        return lines.length == 3 ? new Sheet(lines[0], lines[1], lines[2]) : new Sheet("", "", "");
    }
}
