package io.accelport.conformance.internal.rig;

import io.accelport.spi.Backend;
import io.accelport.spi.BackendProvider;
import io.accelport.spi.BackendUnavailableException;
import io.accelport.spi.Capability;
import io.accelport.spi.HostMemory;
import io.accelport.spi.HostRegion;
import java.util.Deque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Everything that one run of one rule owns.
 *
 * <p>Host memory is never the collector's, and is freed only after the rule has passed and its backends have closed. A
 * plugin that failed may still have a copy on its way, so then the memory is left alone for good.
 */
public final class Rig {
    private static final long POLL_NANOS = 20_000;

    private final Subject subject;
    private final String ruleId;
    private final List<byte[]> message;
    private final Deque<Session> sessions = new ConcurrentLinkedDeque<>();
    private final Queue<Long> hostAllocations = new ConcurrentLinkedQueue<>();
    private final Queue<CompletableFuture<Void>> partners = new ConcurrentLinkedQueue<>();
    private final Queue<CompletableFuture<Void>> sideThreads = new ConcurrentLinkedQueue<>();
    private volatile boolean abandoned;
    private volatile boolean needsMoreTime;
    private volatile boolean dependsOnTiming;
    private volatile String note = "";
    private @Nullable Session main;

    /** Takes what the rule's first half said, or nothing if this is the first half. */
    public Rig(Subject subject, String ruleId, List<byte[]> message) {
        this.subject = subject;
        this.ruleId = ruleId;
        this.message = message;
    }

    public Subject subject() {
        return subject;
    }

    public BackendProvider provider() {
        return subject.provider();
    }

    /** Returns the rule's backend, which is opened on first use. */
    public synchronized Session session() {
        if (main == null) {
            main = open();
        }
        return main;
    }

    /** Says that the rule is a long one, even on a correct plugin. */
    public void askForMoreTime() {
        needsMoreTime = true;
    }

    public boolean needsMoreTime() {
        return needsMoreTime;
    }

    /** Says that a faulty plugin can pass the rule by luck. Delaying a stream or racing threads says so by itself. */
    public void dependOnTiming() {
        dependsOnTiming = true;
    }

    public boolean dependsOnTiming() {
        return dependsOnTiming;
    }

    /** Says what a pass leaves out. */
    public void note(String sentences) {
        note = sentences;
    }

    public String note() {
        return note;
    }

    public String ruleId() {
        return ruleId;
    }

    public boolean hasOpened() {
        return !sessions.isEmpty();
    }

    public Bench device() {
        return session().device(0);
    }

    public Bench secondDevice() {
        return session().device(1);
    }

    public <T extends Capability> T capability(Class<T> type) {
        return session().capability(type);
    }

    /** Opens one more backend. */
    public Session open() {
        Session session = openAside();
        sessions.push(session);
        int count = session.guard().count();
        Expect.that(count > 0, "a device, or else BackendUnavailableException from open", "the count is " + count);
        return session;
    }

    /** Opens a backend that the caller closes. */
    public Session openAside() {
        Backend backend;
        try {
            backend = provider().open(subject.context());
        } catch (BackendUnavailableException e) {
            throw new Violation("a backend with a device", "it is unavailable: " + e.getMessage(), e);
        }
        Expect.that(backend != null, "a backend", "open returned null");
        return new Session(this, backend);
    }

    /** Returns host memory for the copies of the rule's backend, with undefined contents. */
    public HostRegion host(long bytes) {
        return session().host(bytes);
    }

    public HostRegion pageable(long bytes) {
        long address = HostMemory.allocate(bytes, 64);
        hostAllocations.add(address);
        return HostRegion.at(address, bytes);
    }

    public HostRegion host(byte[] contents) {
        return Bytes.put(host(contents.length), contents);
    }

    /** Asks until the answer is yes. If it never is, the rule's deadline ends it. */
    public void pollUntil(BooleanSupplier condition) {
        while (!condition.getAsBoolean()) {
            if (abandoned) {
                throw new Violation("an answer before the deadline", "none came");
            }
            LockSupport.parkNanos(POLL_NANOS);
        }
    }

    /** Runs the action on a thread that has never had a device, and waits for it. */
    public void onNewThread(Runnable action) {
        await(startThread(action));
    }

    /** Runs the action on that many new threads, which start together, and waits for all of them. */
    public void onThreads(int count, IntConsumer action) {
        dependOnTiming();
        inParallel(count, action);
    }

    /** Does the same only to save time. */
    public void inParallel(int count, IntConsumer action) {
        CompletableFuture<Void> go = new CompletableFuture<>();
        CompletableFuture<?>[] ends = IntStream.range(0, count)
                .mapToObj(index -> startThread(() -> {
                    go.join();
                    action.accept(index);
                }))
                .toArray(CompletableFuture<?>[]::new);
        go.complete(null);
        await(CompletableFuture.allOf(ends));
    }

    /** Runs the rule's second half in another process, and waits for it. */
    public void inSecondProcess(byte[]... toTell) {
        await(startPartner(toTell));
    }

    /** Runs the action here and the rule's second half in another process. A failure of either ends the wait. */
    public void besideSecondProcess(Runnable action, byte[]... toTell) {
        CompletableFuture<Void> there = startPartner(toTell);
        CompletableFuture<Void> here = startThread(action);
        await(CompletableFuture.anyOf(here, there));
        await(CompletableFuture.allOf(here, there));
    }

    /** Returns a part of what the rule's first half told the second. */
    public byte[] told(int index) {
        return message.get(index);
    }

    /** Cleans up after a rule that ran to its end. A failure in that is the rule's. */
    public void finish() {
        sessions.forEach(Session::close);
        hostAllocations.forEach(HostMemory::free);
    }

    /** Gives back what is safe to give back after a failure, to which it attaches any further one. */
    public void finishAfter(Throwable failure) {
        abandon();
        if (!sideThreads.stream().allMatch(CompletableFuture::isDone)) {
            // A call is still in flight, so nothing may be taken from under it.
            return;
        }
        for (Session session : sessions) {
            try {
                session.close();
            } catch (RuntimeException | Error later) {
                if (!later.equals(failure)) {
                    failure.addSuppressed(later);
                }
            }
        }
    }

    /** Stops the polling and the other processes of a rule that nobody waits for any more. */
    public void abandon() {
        abandoned = true;
        partners.forEach(partner -> partner.cancel(true));
    }

    private CompletableFuture<Void> startPartner(byte[][] toTell) {
        askForMoreTime();
        CompletableFuture<Void> partner = subject.partners().start(subject, ruleId, List.of(toTell));
        partners.add(partner);
        return partner;
    }

    /** Starts the action on a new thread. The rule waits for its end. */
    public CompletableFuture<Void> startThread(Runnable action) {
        CompletableFuture<Void> end = CompletableFuture.runAsync(action, task -> {
            Thread thread = new Thread(task, "conformance-" + ruleId + "-side");
            thread.setDaemon(true);
            thread.start();
        });
        sideThreads.removeIf(CompletableFuture::isDone);
        sideThreads.add(end);
        return end;
    }

    private static void await(CompletableFuture<?> end) {
        try {
            end.join();
        } catch (CompletionException e) {
            if (e.getCause() instanceof Error error) {
                throw error;
            }
            throw e.getCause() instanceof RuntimeException failure ? failure : e;
        }
    }
}
