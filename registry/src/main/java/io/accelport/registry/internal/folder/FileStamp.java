package io.accelport.registry.internal.folder;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** What changes when a file is written or replaced. */
record FileStamp(Map<String, Object> attributes) {
    /** The inode and its change time show a copy that kept the size and the modification time. */
    static FileStamp of(Path file) {
        boolean unix = file.getFileSystem().supportedFileAttributeViews().contains("unix");
        try {
            return new FileStamp(Files.readAttributes(
                    file, unix ? "unix:size,lastModifiedTime,ino,ctime" : "size,lastModifiedTime,creationTime"));
        } catch (IOException unreadable) {
            return new FileStamp(Map.of());
        }
    }
}
