package io.accelport.conformance.internal.rules;

import io.accelport.conformance.internal.rig.Expect;
import java.util.Map;
import java.util.TreeMap;

/** Address ranges that must be apart from each other. */
final class Ranges {
    private final TreeMap<Long, Long> sizes = new TreeMap<>();

    synchronized long add(long address, long bytes) {
        Map.Entry<Long, Long> nearest = sizes.floorEntry(address + bytes - 1);
        if (nearest != null) {
            Expect.that(
                    nearest.getKey() + nearest.getValue() <= address,
                    "live ranges to be apart",
                    bytes + " bytes at " + Expect.hex(address) + " overlap " + nearest.getValue() + " bytes at "
                            + Expect.hex(nearest.getKey()));
        }
        sizes.put(address, bytes);
        return address;
    }

    synchronized void remove(long address) {
        sizes.remove(address);
    }

    static void expectAligned(long address, long alignment) {
        Expect.that(
                address != 0 && (address & (alignment - 1)) == 0,
                "an address that is a multiple of " + alignment + " and not 0",
                "it is " + Expect.hex(address));
    }
}
