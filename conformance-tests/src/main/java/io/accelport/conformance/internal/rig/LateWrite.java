package io.accelport.conformance.internal.rig;

/**
 * A write that arrives late on one stream, and a second stream that looks at its target. Whatever claims to wait for the
 * write goes between {@link #queue} and {@link #look}; if it does not wait, the look finds the old bytes.
 */
public final class LateWrite {
    public static final int SIZE = 4096;

    private final Bench device;
    private final SlowStream writer;
    private final long reader;
    private final byte[] news = Bytes.pattern(77, SIZE);
    private final long source;
    private final long target;
    private final long witness;

    public LateWrite(Bench device) {
        this(device, device.slowStream());
    }

    public LateWrite(Bench device, SlowStream writer) {
        this.device = device;
        this.writer = writer;
        reader = device.newStream();
        source = device.holding(news);
        target = device.blank(SIZE);
        witness = device.blank(SIZE);
    }

    /** Queues the delay and the write, and returns their stream. */
    public long queue() {
        device.copy(writer.delayed(), source, target, SIZE);
        return writer.handle();
    }

    public long writer() {
        return writer.handle();
    }

    public long reader() {
        return reader;
    }

    public long target() {
        return target;
    }

    public byte[] news() {
        return news.clone();
    }

    /** Queues the look on the second stream. */
    public void look() {
        device.copy(reader, target, witness, SIZE);
    }

    /** Checks that the look found the write. */
    public void expectFound(String expected) {
        device.streams().synchronizeStream(device.ordinal(), reader);
        Expect.bytes(expected, news, device.read(witness, SIZE));
    }

    /** Checks that the write has happened by now. */
    public void expectDone(String expected) {
        look();
        expectFound(expected);
    }
}
