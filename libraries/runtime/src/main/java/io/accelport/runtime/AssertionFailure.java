package io.accelport.runtime;

import io.accelport.spi.DeviceId;
import io.accelport.spi.kernel.AssertionMemory;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One thread's failed device-side assertion, joined to its launch. Immutable. */
public final class AssertionFailure {
    private final DeviceId device;
    private final String message;
    private final String file;
    private final String function;
    private final int line;
    private final int launchNumber;
    private final List<Integer> block;
    private final List<Integer> thread;
    private final @Nullable LaunchRecord launch;

    /** Reads the next record, in the layout of {@link AssertionMemory}. */
    AssertionFailure(DeviceId device, ByteBuffer record, List<LaunchRecord> launches) {
        this.device = device;
        message = text(record);
        file = text(record);
        function = text(record);
        line = record.getInt();
        int number = record.getInt();
        launchNumber = number;
        block = List.of(record.getInt(), record.getInt(), record.getInt());
        thread = List.of(record.getInt(), record.getInt(), record.getInt());
        launch = launches.stream()
                .filter(it -> (int) it.generation() == number && it.device().equals(device))
                .findFirst()
                .orElse(null);
    }

    /** A kernel that has gone wrong may have left any bytes here, with or without a terminator. */
    private static String text(ByteBuffer record) {
        byte[] bytes = new byte[AssertionMemory.TEXT_BYTES];
        record.get(bytes);
        int length = 0;
        while (length < bytes.length && bytes[length] != 0) {
            length++;
        }
        return new String(bytes, 0, length, StandardCharsets.UTF_8).replaceAll("\\p{Cc}", " ");
    }

    /** Returns the device. */
    public DeviceId device() {
        return device;
    }

    /** Returns the asserted condition, or the kernel's own message. */
    public String message() {
        return message;
    }

    /** Returns the kernel's source file. */
    public String file() {
        return file;
    }

    /** Returns the function that made the assertion. */
    public String function() {
        return function;
    }

    /** Returns the assertion's line in the kernel's source. */
    public int line() {
        return line;
    }

    /** Returns the block's x, y and z. */
    public List<Integer> block() {
        return block;
    }

    /** Returns the thread's x, y and z within its block. */
    public List<Integer> thread() {
        return thread;
    }

    /** Returns the launch, unless so many came after it that it was dropped. */
    public Optional<LaunchRecord> launch() {
        return Optional.ofNullable(launch);
    }

    @Override
    public String toString() {
        return "'" + message + "' failed in " + function + " (" + file + ":" + line + "), block " + block + ", thread "
                + thread + ", in "
                + (launch != null
                        ? launch
                        : "launch " + Integer.toUnsignedString(launchNumber) + " on " + device
                                + ", whose record was dropped: only the last " + LaunchRing.CAPACITY
                                + " launches are kept");
    }
}
