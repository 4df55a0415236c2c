package io.accelport.spi.collective;

import io.accelport.spi.ElementType;

/**
 * One send or receive of {@link Collectives#exchange}. Immutable.
 *
 * @since 0.2
 */
public final class PeerTransfer {
    private final boolean isSend;
    private final long address;
    private final long count;
    private final ElementType type;
    private final int peer;

    private PeerTransfer(boolean isSend, long address, long count, ElementType type, int peer) {
        this.isSend = isSend;
        this.address = address;
        this.count = count;
        this.type = type;
        this.peer = peer;
    }

    /** Describes a send of the elements at an address. */
    public static PeerTransfer send(long source, long count, ElementType type, int peer) {
        return new PeerTransfer(true, source, count, type, peer);
    }

    /** Describes a receive into an address. */
    public static PeerTransfer receive(long target, long count, ElementType type, int peer) {
        return new PeerTransfer(false, target, count, type, peer);
    }

    /** Tells whether the elements go to the peer, and do not come from it. */
    public boolean isSend() {
        return isSend;
    }

    /** Returns where the elements are on this rank's device. */
    public long address() {
        return address;
    }

    /** Returns the number of elements. */
    public long count() {
        return count;
    }

    /** Returns the type of the elements. */
    public ElementType type() {
        return type;
    }

    /** Returns the other rank. */
    public int peer() {
        return peer;
    }

    @Override
    public String toString() {
        return count + " " + type + (isSend ? " to rank " : " from rank ") + peer;
    }
}
