package io.accelport.transport.pipe;

import io.accelport.transport.internal.wire.Endpoint;
import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/**
 * The {@link PipeOptions} once they can no longer change.
 *
 * @param rings has a permit for each further ring that the pipes may map
 */
record Settings(
        Endpoint endpoint,
        Duration stallTimeout,
        @Nullable SSLContext tls,
        boolean sharesMemory,
        boolean usesRings,
        Semaphore rings,
        Executor completions) {}
