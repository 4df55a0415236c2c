package io.accelport.transport.collective;

import io.accelport.transport.TransportException;
import io.accelport.transport.TransportException.Reason;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.slf4j.LoggerFactory;

/** Rank 0 collects the cards at a TCP address, and answers everyone once it has them all. The others keep trying. */
record SocketRendezvous(InetSocketAddress address) implements Rendezvous {
    private static final int MAGIC = 0x41435052;

    /** The longest that a silent caller holds up the others. A rank that was only slow calls again. */
    private static final int PATIENCE_MILLIS = 2000;

    @Override
    public List<String> exchange(String name, int worldSize, int rank, String card, Duration timeout) {
        Deadline deadline = new Deadline(timeout);
        return rank == 0 ? collect(name, worldSize, card, deadline) : ask(name, worldSize, rank, card, deadline);
    }

    private List<String> collect(String name, int worldSize, String card, Deadline deadline) {
        Map<Integer, String> cards = new TreeMap<>(Map.of(0, card));
        Map<Integer, Socket> callers = new HashMap<>();
        Supplier<String> missing = () -> "the ranks "
                + IntStream.range(0, worldSize)
                        .filter(it -> !cards.containsKey(it))
                        .boxed()
                        .toList()
                + " of '" + name + "' at " + address;
        // Only the sockets of channels end their calls at an interrupt.
        try (ServerSocket server = ServerSocketChannel.open().socket()) {
            server.bind(address, worldSize);
            while (cards.size() < worldSize) {
                deadline.check(missing);
                server.setSoTimeout(deadline.millisLeft());
                try {
                    admit(server.accept(), name, worldSize, cards, callers);
                } catch (SocketTimeoutException nobodyCame) {
                    // The deadline says so.
                }
            }
            for (Socket caller : callers.values()) {
                DataOutputStream out = new DataOutputStream(new BufferedOutputStream(caller.getOutputStream()));
                out.writeUTF("");
                for (String each : cards.values()) {
                    out.writeUTF(each);
                }
                out.flush();
            }
            return List.copyOf(cards.values());
        } catch (IOException e) {
            deadline.checkWithInterrupt(missing);
            throw new TransportException(Reason.CONNECTION, "Cannot meet at " + address + ": " + e.getMessage(), e);
        } finally {
            callers.values().forEach(SocketRendezvous::close);
        }
    }

    private static void admit(
            Socket caller, String name, int worldSize, Map<Integer, String> cards, Map<Integer, Socket> callers) {
        try {
            caller.setSoTimeout(PATIENCE_MILLIS);
            DataInputStream in = new DataInputStream(caller.getInputStream());
            if (in.readInt() == MAGIC) {
                boolean sameName = in.readUTF().equals(name);
                int size = in.readInt();
                int rank = in.readInt();
                String card = in.readUTF();
                if (sameName && size == worldSize && rank > 0 && rank < size && !cards.containsKey(rank)) {
                    cards.put(rank, card);
                    callers.put(rank, caller);
                    return;
                }
                new DataOutputStream(caller.getOutputStream())
                        .writeUTF("it gathers '" + name + "' of " + worldSize + " ranks, and has " + cards.keySet());
            }
        } catch (IOException e) {
            LoggerFactory.getLogger(Rendezvous.class).debug("Ignoring a caller that is no rank", e);
        }
        close(caller);
    }

    private List<String> ask(String name, int worldSize, int rank, String card, Deadline deadline) {
        while (true) {
            try (Socket socket = SocketChannel.open().socket()) {
                socket.connect(address, deadline.millisLeft());
                socket.setSoTimeout(deadline.millisLeft());
                DataOutputStream out = new DataOutputStream(new BufferedOutputStream(socket.getOutputStream()));
                out.writeInt(MAGIC);
                out.writeUTF(name);
                out.writeInt(worldSize);
                out.writeInt(rank);
                out.writeUTF(card);
                out.flush();
                DataInputStream in = new DataInputStream(socket.getInputStream());
                String refusal = in.readUTF();
                if (!refusal.isEmpty()) {
                    throw new TransportException(
                            Reason.MISMATCH,
                            "Rank 0 at " + address + " refused rank " + rank + " of " + worldSize + " of '" + name
                                    + "': " + refusal.replaceAll("\\p{C}", " ") + ".");
                }
                List<String> cards = new ArrayList<>();
                while (cards.size() < worldSize) {
                    cards.add(in.readUTF());
                }
                return cards;
            } catch (IOException e) {
                deadline.pause(() -> "rank 0 to gather '" + name + "' at " + address + " (" + e + ")");
            }
        }
    }

    private static void close(Socket socket) {
        try {
            socket.close();
        } catch (IOException e) {
            LoggerFactory.getLogger(Rendezvous.class).debug("Cannot close a socket", e);
        }
    }
}
