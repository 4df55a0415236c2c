package io.accelport.examples.transfer;

import io.accelport.runtime.DeviceBuffer;
import io.accelport.runtime.DeviceSlice;
import io.accelport.runtime.DeviceStream;
import io.accelport.runtime.HostBuffer;
import io.accelport.runtime.HostSlice;
import io.accelport.spi.BadArgumentException;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/** Moves a file of any size to or from a device, through one small pinned buffer. */
final class DeviceFiles {
    private static final int STEP_BYTES = 8 << 20;

    private DeviceFiles() {}

    static void checkReadable(Path file) {
        if (!Files.isRegularFile(file) || !Files.isReadable(file)) {
            throw new BadArgumentException(
                    file + (Files.exists(file) ? " is not a regular file that can be read." : " does not exist."));
        }
    }

    static void checkWritable(Path file) {
        Path folder = file.toAbsolutePath().getParent();
        if (folder == null || Files.isDirectory(file)) {
            throw new BadArgumentException(file + " is a folder. Name a file to write.");
        }
        if (!Files.isDirectory(folder) || !Files.isWritable(Files.exists(file) ? file : folder)) {
            throw new BadArgumentException(file + " cannot be written: its folder is missing, or access is denied.");
        }
    }

    static DeviceBuffer load(Path file, DeviceStream stream) throws IOException {
        try (FileChannel in = FileChannel.open(file);
                HostBuffer staging = stream.device().allocateHost(STEP_BYTES)) {
            DeviceBuffer buffer = stream.allocate(in.size());
            try {
                for (long at = 0; at < buffer.size(); at += STEP_BYTES) {
                    HostSlice part = staging.slice(0, Math.min(STEP_BYTES, buffer.size() - at));
                    for (ByteBuffer bytes = part.asByteBuffer(); bytes.hasRemaining(); ) {
                        if (in.read(bytes) < 0) {
                            throw new EOFException(file + " became shorter while it was read.");
                        }
                    }
                    stream.copy(part, buffer.slice(at, part.size()));
                    stream.synchronize();
                }
                return buffer;
            } catch (IOException | RuntimeException e) {
                buffer.close();
                throw e;
            }
        }
    }

    static void save(DeviceSlice data, DeviceStream stream, Path file) throws IOException {
        try (FileChannel out = FileChannel.open(
                        file,
                        StandardOpenOption.WRITE,
                        StandardOpenOption.CREATE,
                        StandardOpenOption.TRUNCATE_EXISTING);
                HostBuffer staging = stream.device().allocateHost(STEP_BYTES)) {
            for (long at = 0; at < data.size(); at += STEP_BYTES) {
                HostSlice part = staging.slice(0, Math.min(STEP_BYTES, data.size() - at));
                stream.copy(data.slice(at, part.size()), part);
                stream.synchronize();
                for (ByteBuffer bytes = part.asByteBuffer(); bytes.hasRemaining(); ) {
                    out.write(bytes);
                }
            }
        }
    }
}
