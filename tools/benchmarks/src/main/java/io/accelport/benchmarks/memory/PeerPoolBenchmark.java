package io.accelport.benchmarks.memory;

import io.netty.buffer.AdaptiveByteBufAllocator;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.PooledByteBufAllocator;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** The JVM's off-heap pools. Each keeps one buffer live, or it would give its chunk back after every release. */
@BenchmarkMode(Mode.AverageTime)
@SuppressWarnings("NullAway.Init") // JMH sets the fields.
public class PeerPoolBenchmark {
    @State(Scope.Thread)
    public static class Netty {
        @Param("4096")
        public int bytes;

        @Param({"pooled", "adaptive"})
        public String kind;

        private ByteBufAllocator allocator;
        private ByteBuf kept;

        @Setup
        public void open() {
            allocator = kind.equals("pooled") ? PooledByteBufAllocator.DEFAULT : new AdaptiveByteBufAllocator();
            kept = allocator.directBuffer(bytes);
        }

        @TearDown
        public void close() {
            kept.release();
        }
    }

    @State(Scope.Thread)
    public static class Arrow {
        @Param("4096")
        public int bytes;

        private final BufferAllocator allocator = new RootAllocator();
        private ArrowBuf kept;

        @Setup
        public void open() {
            kept = allocator.buffer(bytes);
        }

        @TearDown
        public void close() {
            kept.close();
            allocator.close();
        }
    }

    /** Runs JMH's workers on Netty's own kind of thread, the only kind that it keeps a cache for. */
    public static final class NettyThreads extends ThreadPoolExecutor {
        public NettyThreads(int threads, String name) {
            super(threads, threads, 0, TimeUnit.SECONDS, new LinkedBlockingQueue<>(), new DefaultThreadFactory(name));
        }
    }

    @Benchmark
    public ByteBuf netty(Netty pool) {
        ByteBuf buffer = pool.allocator.directBuffer(pool.bytes);
        buffer.release();
        return buffer;
    }

    @Benchmark
    public ArrowBuf arrow(Arrow pool) {
        ArrowBuf buffer = pool.allocator.buffer(pool.bytes);
        buffer.close();
        return buffer;
    }
}
