package io.accelport.transport.collective;

import io.accelport.transport.TransportException;
import io.accelport.transport.TransportException.Reason;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.UUID;

/**
 * What a rank tells the others at the rendezvous.
 *
 * @param token what a caller must show, so that a stray connection cannot take a rank's place
 * @param library the device type whose library the rank would use, or {@link #NO_LIBRARY}
 */
record Card(String host, int port, String token, int worldSize, String library) {
    static final String NO_LIBRARY = "-";

    private static final String VERSION = "accelport-1";

    /** Starts each token of this process. */
    private static final String PROCESS = UUID.randomUUID().toString();

    static String newToken() {
        return PROCESS + "." + UUID.randomUUID();
    }

    /** The first release's token has no part for the process. */
    boolean isOfFirstRelease() {
        return !token.contains(".");
    }

    /** Tells whether two of the ranks are in one process. */
    static boolean shareAProcess(List<Card> cards) {
        return cards.stream()
                        .map(card -> card.token.split("\\.", -1)[0])
                        .distinct()
                        .count()
                < cards.size();
    }

    static Card parse(String text, int rank) {
        String[] words = text.split(" ", -1);
        if (words.length != 6
                || !words[0].equals(VERSION)
                || !(words[2] + " " + words[4]).matches("\\d{1,5} \\d{1,9}")) {
            throw new TransportException(Reason.MISMATCH, "Rank " + rank + "'s card is not of this release's form.");
        }
        return new Card(words[1], Integer.parseInt(words[2]), words[3], Integer.parseInt(words[4]), words[5]);
    }

    InetSocketAddress address() {
        return new InetSocketAddress(host, port);
    }

    String text() {
        return VERSION + " " + host + " " + port + " " + token + " " + worldSize + " " + library;
    }
}
