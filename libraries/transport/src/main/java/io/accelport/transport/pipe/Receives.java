package io.accelport.transport.pipe;

import io.accelport.runtime.DeviceStream;
import io.accelport.spi.AccelportException;
import io.accelport.transport.Message;
import io.accelport.transport.internal.wire.Allocated;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** Matches the messages that have arrived with the calls that asked for one, both in order. */
final class Receives {
    private final Queue<Request> requests = new ConcurrentLinkedQueue<>();
    private final Inbound inbound;
    private volatile long delivered;

    /** The inbound direction's alone. */
    private final Deque<Arrival> unclaimed = new ArrayDeque<>();

    /** A whole message. One with tensors is made only when it is known on which streams they are wanted. */
    record Arrival(@Nullable Message plain, @Nullable Allocated withTensors) {}

    /** One call of {@link Pipe#receive}. */
    final class Request extends Promise<Message> {
        private final List<DeviceStream> streams;

        Request(Executor executor, List<DeviceStream> streams) {
            super(executor);
            this.streams = streams;
        }

        /** Fails it if one of its streams is closed or lost. That calls no driver. */
        boolean checkStreams() {
            try {
                for (DeviceStream stream : streams) {
                    stream.allocate(0).close();
                }
                return true;
            } catch (AccelportException e) {
                fail(e);
                return false;
            }
        }

        @Override
        void beforeSleeping(long mostNanos) {
            inbound.ownWait.await(this, mostNanos);
        }

        @Override
        void afterDeciding() {
            inbound.ownWait.wake();
        }

        @Override
        void endedByUser() {
            requests.remove(this);
        }

        /** Every stage that is added starts here. */
        @Override
        public <U> CompletableFuture<U> newIncompleteFuture() {
            if (!isDecided()) {
                inbound.ownWait.expectNoWaiter();
            }
            return super.newIncompleteFuture();
        }
    }

    Receives(Inbound inbound) {
        this.inbound = inbound;
    }

    // From any thread.

    void add(Request request) {
        requests.add(request);
    }

    boolean isAsked() {
        return !requests.isEmpty();
    }

    long delivered() {
        return delivered;
    }

    // From the inbound direction.

    void put(Arrival arrival) {
        unclaimed.add(arrival);
    }

    int unclaimed() {
        return unclaimed.size();
    }

    /** Returns null if there is no message, or nobody to take it. */
    Direction.@Nullable Step deliver() {
        Arrival next = unclaimed.peek();
        if (next == null || requests.isEmpty()) {
            return null;
        }
        Allocated tensors = next.withTensors();
        if (tensors != null && !inbound.onWorker()) {
            return Direction.Step.TO_WORKER;
        }
        Request request = requests.poll();
        if (request != null && (tensors == null || request.checkStreams()) && request.claim()) {
            unclaimed.removeFirst();
            countDelivery();
            request.decide(tensors == null ? next.plain() : tensors.handOverTo(request.streams), null);
        }
        return Direction.Step.AGAIN;
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // One thread at a time writes it.
    private void countDelivery() {
        delivered++;
    }

    /** Closes the oldest message, which nobody will take. */
    Direction.Step discard() {
        Allocated tensors = unclaimed.getFirst().withTensors();
        if (tensors != null && !inbound.onWorker()) {
            return Direction.Step.TO_WORKER;
        }
        unclaimed.removeFirst();
        if (tensors != null) {
            Direction.release(tensors);
        }
        return Direction.Step.AGAIN;
    }

    void failAll(RuntimeException cause) {
        for (Request request = requests.poll(); request != null; request = requests.poll()) {
            request.fail(cause);
        }
    }
}
