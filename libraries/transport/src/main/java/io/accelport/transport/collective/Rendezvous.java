package io.accelport.transport.collective;

import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** How the ranks of a communicator find each other: each hands in a card, a short line of text, and gets everyone's. */
@FunctionalInterface
public interface Rendezvous {
    /** Meets in a folder that all ranks can write, and nobody else. Files left by a run that crashed do no harm. */
    static Rendezvous inFolder(Path folder) {
        return new FolderRendezvous(folder);
    }

    /** Meets at a TCP address, on which rank 0 listens until all have come. It is not encrypted. */
    static Rendezvous atAddress(InetSocketAddress address) {
        return new SocketRendezvous(address);
    }

    /**
     * Blocks until every rank has called this, and returns their cards in the order of their ranks.
     *
     * @throws io.accelport.transport.TransportException if they have not within the timeout
     */
    List<String> exchange(String name, int worldSize, int rank, String card, Duration timeout);

    /** Clears up after one rank, once every rank has all the cards or this one has given up. Does nothing by default. */
    default void leave(String name, int rank) {}
}
