package io.accelport.plugin.host;

import io.accelport.spi.HostRegion;
import io.accelport.spi.kernel.JavaKernel;
import io.accelport.spi.kernel.KernelArguments.Kind;
import io.accelport.spi.kernel.KernelParameter;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;

/** The self-test kernel. Each thread inverts one stretch of the bytes. */
final class InvertKernel implements JavaKernel {
    private static final int WINDOW = 1 << 30;

    @Override
    public void run(Invocation invocation) {
        HostRegion buffer = invocation.buffer(0);
        long count = invocation.longArgument(1);
        long width = invocation.shape().blockX();
        long stretch = count / (invocation.shape().gridX() * width) + 1;
        long start = (invocation.block(0) * width + invocation.thread(0)) * stretch;
        long end = Math.min(start + stretch, count);
        for (long at = start; at < end; at += WINDOW) {
            invert(buffer.window(at, (int) Math.min(WINDOW, end - at)));
        }
    }

    @Override
    public Optional<List<KernelParameter>> parameters() {
        return Optional.of(List.of(KernelParameter.of("bytes", Kind.ADDRESS), KernelParameter.of("count", Kind.INT64)));
    }

    private static void invert(ByteBuffer bytes) {
        int at = 0;
        for (; at <= bytes.limit() - Long.BYTES; at += Long.BYTES) {
            bytes.putLong(at, ~bytes.getLong(at));
        }
        for (; at < bytes.limit(); at++) {
            bytes.put(at, (byte) ~bytes.get(at));
        }
    }
}
