package io.accelport.conformance.internal.rules;

import io.accelport.conformance.internal.rig.Bench;
import io.accelport.conformance.internal.rig.Bytes;
import io.accelport.conformance.internal.rig.Expect;
import io.accelport.conformance.internal.rig.Inapplicable;
import io.accelport.conformance.internal.rig.LateWrite;
import io.accelport.conformance.internal.rig.Rig;
import io.accelport.spi.memory.PeerAccess;
import java.util.Arrays;

final class PeerRules {
    static final Chapter CHAPTER = Chapter.of(
            "Peer access",
            new Rule("A1", "Enabling access again is harmless, and changes no answer", PeerRules::repeats),
            new Rule(
                    "A2",
                    "A peer copy writes exactly its range, on a stream of the source or of the target",
                    PeerRules::copies),
            new Rule("A3", "A peer copy runs in the order of its stream", PeerRules::inOrder));

    private static final int SPAN = 8192;

    private PeerRules() {}

    /** Lets one of the first two devices use the other, or ends the rule as unsupported. */
    static PeerAccess enabled(Rig rig, int device, int peer) {
        PeerAccess peers = rig.capability(PeerAccess.class);
        rig.device();
        rig.secondDevice();
        if (!peers.canAccess(device, peer)) {
            throw Inapplicable.here("Device " + device + " cannot reach device " + peer + ".");
        }
        peers.enableAccess(device, peer);
        return peers;
    }

    private static void repeats(Rig rig) {
        PeerAccess peers = enabled(rig, 0, 1);
        peers.enableAccess(0, 1);
        rig.onNewThread(() -> peers.enableAccess(0, 1));
        Expect.that(peers.canAccess(0, 1), "device 0 still to reach device 1", "canAccess turned false");
        rig.device().expectWorking("after access was enabled again");
    }

    private static void copies(Rig rig) {
        PeerAccess peers = enabled(rig, 0, 1);
        long stream = rig.device().newStream();
        for (int from = 0; from < 2; from++) {
            Bench owner = rig.session().device(from);
            Bench receiver = rig.session().device(1 - from);
            byte[] bytes = Bytes.pattern(from, SPAN);
            long source = owner.holding(bytes);
            for (int[] shape : new int[][] {{0, 0, SPAN}, {3, 131, 4099}}) {
                long target = receiver.blank(SPAN);
                peers.copyPeer(0, stream, from, source + shape[0], 1 - from, target + shape[1], shape[2]);
                rig.device().settle();
                receiver.expect(
                        "a copy of size " + shape[2] + " from device " + from + " to write just its range",
                        target,
                        Bytes.amidBlank(SPAN, shape[1], Arrays.copyOfRange(bytes, shape[0], shape[0] + shape[2])));
            }
        }
    }

    private static void inOrder(Rig rig) {
        PeerAccess peers = enabled(rig, 0, 1);
        Bench device = rig.device();
        long remote = rig.secondDevice().blank(LateWrite.SIZE);
        LateWrite late = new LateWrite(device);
        peers.copyPeer(0, late.queue(), 0, late.target(), 1, remote, LateWrite.SIZE);
        device.settle();
        rig.secondDevice().expect("a peer copy to see an earlier write on its stream", remote, late.news());
    }
}
