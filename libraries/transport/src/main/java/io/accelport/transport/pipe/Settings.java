package io.accelport.transport.pipe;

import io.accelport.transport.internal.wire.Endpoint;
import java.time.Duration;
import java.util.concurrent.Executor;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/** The {@link PipeOptions} once they can no longer change. */
record Settings(
        Endpoint endpoint,
        Duration stallTimeout,
        @Nullable SSLContext tls,
        boolean sharesMemory,
        Executor completions) {}
