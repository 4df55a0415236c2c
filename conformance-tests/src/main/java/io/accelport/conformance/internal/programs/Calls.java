package io.accelport.conformance.internal.programs;

import io.accelport.conformance.internal.programs.Contents.Run;
import io.accelport.conformance.internal.programs.Failure.Kind;
import io.accelport.conformance.internal.programs.Failure.Stop;
import io.accelport.conformance.internal.programs.Model.Planned;
import io.accelport.conformance.internal.programs.Step.*;
import io.accelport.conformance.internal.rig.InvertArguments;
import io.accelport.spi.HostRegion;
import io.accelport.spi.StreamProvider;
import io.accelport.spi.TransportConverter;
import io.accelport.spi.kernel.Kernels;
import io.accelport.spi.kernel.LaunchShape;
import io.accelport.spi.memory.PeerAccess;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** Makes the SPI's calls for the steps of one run. One thread at a time may call. {@link JavaSource} prints the same. */
final class Calls {
    /** A device's clock may differ this much from the host's. */
    static final int CLOCK_TOLERANCE = 10;

    private static final long POLL_NANOS = 20_000;

    private final Stage stage;
    private final StreamProvider provider;
    private final Blocks blocks;
    private final Executor newThreads;
    private final Map<Integer, Handle> streams = new HashMap<>();
    private final Map<Integer, Handle> events = new HashMap<>();
    private final Set<Integer> devices = new HashSet<>();

    /** Shifts all random bytes, so that what an earlier or another run wrote is never right. */
    private final int salt;

    private volatile boolean abandoned;

    /** A stream or an event, with the host's time before its latest record. */
    private record Handle(int device, long value, long nanos) {}

    Calls(Stage stage, int salt, Executor newThreads) {
        this.stage = stage;
        this.salt = salt;
        this.newThreads = newThreads;
        provider = stage.streams;
        blocks = new Blocks(stage);
    }

    /** Over seconds, no clock is off by half. */
    static long leastNanos(long millis) {
        return millis * 1_000_000 / (millis >= 1000 ? 2 : CLOCK_TOLERANCE);
    }

    /** Ends the polling of a run that nobody waits for any more. */
    void abandon() {
        abandoned = true;
    }

    void make(Planned planned) {
        Step step = planned.step();
        int device = planned.device();
        if (step instanceof Transfer it) {
            devices.add(device);
            long stream = stream(it.stream(), device);
            long piece = it.bytes() / it.pieces();
            for (int i = 0; i < it.pieces(); i++) {
                queue(it.part(i * piece, i == it.pieces() - 1 ? it.bytes() - i * piece : piece), device, stream);
            }
        } else if (step instanceof Allocate it) {
            blocks.allocate(it);
        } else if (step instanceof Free it) {
            withInterrupt(it.interrupted(), () -> blocks.free(it.block()));
        } else if (step instanceof Remap it) {
            blocks.remap(it.block(), it.moves());
        } else if (step instanceof Grant it) {
            blocks.grant(it.block(), it.peer());
        } else if (step instanceof EnablePeer it) {
            stage.session.capability(PeerAccess.class).enableAccess(device, it.peer());
        } else if (step instanceof Refuse it) {
            blocks.refuse(it);
        } else if (step instanceof Write it) {
            Pattern.random(it.phase()).after(salt).writeTo(blocks.region(it.at(), it.bytes()));
        } else if (step instanceof Check it) {
            planned.runs().forEach(run -> check(it.at().block(), run));
        } else if (step instanceof Delay it) {
            devices.add(device);
            stage.session.device(device).slow(stream(it.stream(), device)).delayed(it.millis());
        } else if (step instanceof Pause it) {
            long end = System.nanoTime() + it.millis() * 1_000_000L;
            while (end - System.nanoTime() > 0) {
                LockSupport.parkNanos(end - System.nanoTime());
            }
        } else {
            onStreams(step, device, planned.least());
        }
    }

    private void onStreams(Step step, int device, long least) {
        if (step instanceof CreateStream it) {
            long handle = provider.createStream(device, it.priority());
            streams.put(it.stream(), new Handle(device, stage.claim("streams of device " + device, handle, 1), 0));
        } else if (step instanceof DestroyStream it) {
            destroy(Objects.requireNonNull(streams.remove(it.stream())));
        } else if (step instanceof CreateEvent it) {
            events.put(it.event(), new Handle(device, provider.createEvent(device, it.timed()), 0));
        } else if (step instanceof DestroyEvent it) {
            provider.destroyEvent(device, Objects.requireNonNull(events.remove(it.event())).value);
        } else if (step instanceof RecordEvent it) {
            devices.add(device);
            long stream = stream(it.stream(), device);
            for (int i = 0; i < it.times(); i++) {
                long now = System.nanoTime();
                events.put(
                        it.event(), new Handle(device, provider.record(device, event(it.event()).value, stream), now));
            }
        } else if (step instanceof WaitFor it) {
            devices.add(device);
            provider.waitFor(device, stream(it.stream(), device), event(it.event()).value);
        } else if (step instanceof Await it) {
            await(it, device, least > 0);
        } else if (step instanceof Ask it) {
            ask(it.way(), device, subject(it.way(), it.subject(), device), least > 0);
        } else if (step instanceof Elapsed it) {
            long nanos = provider.elapsedNanos(device, event(it.start()).value, event(it.end()).value);
            long most = System.nanoTime() - event(it.start()).nanos;
            Stop.unless(
                    nanos >= leastNanos(least) && nanos <= (most + 1_000_000) * CLOCK_TOLERANCE,
                    Kind.WRONG_ANSWER,
                    "about " + least * 1_000_000 + " to " + most + " ns between two events, as the host's clock has it",
                    "elapsedNanos returned " + nanos);
        }
    }

    private long stream(int name, int device) {
        return name < 0 ? provider.defaultStream(device) : Objects.requireNonNull(streams.get(name)).value;
    }

    private Handle event(int name) {
        return Objects.requireNonNull(events.get(name));
    }

    private long subject(Way way, int name, int device) {
        return way.onStream() ? stream(name, device) : way.onEvent() ? event(name).value : 0;
    }

    private void queue(Transfer it, int device, long stream) {
        long from = blocks.address(it.from());
        long to = blocks.address(it.to());
        long bytes = it.bytes();
        switch (it.operation()) {
            case UPLOAD -> stage.memory.upload(device, stream, blocks.region(it.from(), bytes), to);
            case DOWNLOAD -> stage.memory.download(device, stream, from, blocks.region(it.to(), bytes));
            case COPY -> stage.memory.copy(device, stream, from, to, bytes);
            case FILL -> stage.memory.fill(device, stream, to, bytes, (byte) it.value());
            case PEER_COPY ->
                stage.session
                        .capability(PeerAccess.class)
                        .copyPeer(device, stream, blocks.device(it.from()), from, blocks.device(it.to()), to, bytes);
            case INVERT ->
                stage.session
                        .capability(Kernels.class)
                        .launch(
                                device,
                                stream,
                                stage.kernel(device),
                                LaunchShape.grid(it.value()),
                                new InvertArguments(to, bytes));
            case SEND -> {
                HostRegion target = blocks.region(it.to(), bytes);
                HostRegion sent =
                        stage.session.transport().prepareToSend(device, stream, from, bytes, lend(it.to(), bytes));
                reach(device, stream, sent, bytes);
                if (sent.address() != target.address()) {
                    sent.copyTo(target);
                }
            }
            case RECEIVE -> {
                TransportConverter converter = stage.session.transport();
                HostRegion received = converter.allocateToReceive(device, stream, to, bytes, lend(it.from(), bytes));
                reach(device, stream, received, bytes);
                Pattern.random(it.value()).after(salt).writeTo(received);
                converter.land(device, stream, received, to);
            }
        }
    }

    /** Lends the step's own range where that fits, since pinning more may wait for the device. */
    private TransportConverter.Staging lend(Place place, long bytes) {
        AtomicBoolean taken = new AtomicBoolean();
        return wanted -> wanted == bytes && !taken.getAndSet(true)
                ? blocks.region(place, bytes)
                : blocks.lendLike(place, wanted);
    }

    /** Waits as the core does before a channel may touch a converter's region. */
    private void reach(int device, long stream, HostRegion region, long bytes) {
        Stop.unless(
                region.size() == bytes,
                Kind.WRONG_ANSWER,
                "a region of " + bytes + " bytes",
                "it has " + region.size());
        long event = provider.record(device, provider.createEvent(device, false), stream);
        provider.synchronizeEvent(device, event);
        provider.destroyEvent(device, event);
    }

    private void check(int block, Run run) {
        HostRegion region = blocks.region(new Place(block, run.offset()), run.bytes());
        Pattern pattern = run.pattern().after(salt);
        long wrong = pattern.mismatch(region);
        if (wrong >= 0) {
            byte seen = region.window(wrong, 1).get();
            throw new Stop(
                    Kind.WRONG_BYTES,
                    "the bytes that the calls leave when they run one after the other",
                    String.format(
                            Locale.ROOT,
                            "byte %d of h%d is %s",
                            run.offset() + wrong,
                            block,
                            seen == pattern.at(wrong) ? "written too late" : "wrong"));
        }
    }

    private void await(Await it, int device, boolean canAsk) {
        long subject = subject(it.way(), it.subject(), device);
        Runnable wait = () -> {
            boolean kept = withInterrupt(it.interrupted(), () -> await(it.way(), device, subject));
            Stop.unless(kept, Kind.WRONG_ANSWER, "the interrupt to be set after the wait", "it was cleared");
            // Nothing else would show that one of several threads came back early.
            if (it.threads() > 1 && canAsk) {
                ask(it.way(), device, subject, true);
            }
        };
        List<CompletableFuture<Void>> others = new ArrayList<>();
        for (int i = 1; i < it.threads(); i++) {
            others.add(CompletableFuture.runAsync(wait, newThreads));
        }
        try {
            wait.run();
        } finally {
            CompletableFuture.allOf(others.toArray(CompletableFuture<?>[]::new)).join();
        }
    }

    private void await(Way way, int device, long subject) {
        switch (way) {
            case SYNCHRONIZE_STREAM -> provider.synchronizeStream(device, subject);
            case SYNCHRONIZE_DEVICE -> provider.synchronizeDevice(device);
            case SYNCHRONIZE_EVENT -> provider.synchronizeEvent(device, subject);
            case POLL_STREAM -> pollUntil(() -> provider.isIdle(device, subject));
            case POLL_EVENT -> pollUntil(() -> provider.isFinished(device, subject));
            case SIGNAL_EVENT -> {
                AtomicBoolean signalled = new AtomicBoolean();
                boolean promised = provider.signalWhenFinished(device, subject, () -> signalled.set(true));
                pollUntil(() -> provider.isFinished(device, subject) && (!promised || signalled.get()));
            }
        }
    }

    private void ask(Way way, int device, long subject, boolean mustBeTrue) {
        boolean answer = way.onStream() ? provider.isIdle(device, subject) : provider.isFinished(device, subject);
        Stop.unless(
                answer || !mustBeTrue,
                Kind.WRONG_ANSWER,
                (way.onStream() ? "isIdle" : "isFinished") + " to be true when nothing is left to wait for",
                "it was false");
    }

    /** Returns whether an interrupt that was asked for is still set after the action. */
    private static boolean withInterrupt(boolean wanted, Runnable action) {
        if (wanted) {
            Thread.currentThread().interrupt();
        }
        try {
            action.run();
            return !wanted || Thread.currentThread().isInterrupted();
        } finally {
            Thread.interrupted();
        }
    }

    private void pollUntil(BooleanSupplier condition) {
        while (!condition.getAsBoolean()) {
            Stop.unless(!abandoned, Kind.HANG, "an answer", "none came");
            LockSupport.parkNanos(POLL_NANOS);
        }
    }

    private void destroy(Handle stream) {
        provider.destroyStream(stream.device, stage.release("streams of device " + stream.device, stream.value));
    }

    /** Waits for the queued work in both ways that the SPI has, since one may be faulty. */
    void settle() {
        for (int device : devices) {
            provider.synchronizeDevice(device);
            provider.synchronizeStream(device, provider.defaultStream(device));
        }
        streams.values().forEach(stream -> provider.synchronizeStream(stream.device, stream.value));
    }

    void giveBack(boolean failed) {
        settle();
        events.values().forEach(event -> provider.destroyEvent(event.device, event.value));
        streams.values().forEach(this::destroy);
        events.clear();
        streams.clear();
        blocks.freeAll(failed);
    }
}
