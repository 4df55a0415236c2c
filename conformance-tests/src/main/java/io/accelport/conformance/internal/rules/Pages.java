package io.accelport.conformance.internal.rules;

import io.accelport.conformance.internal.rig.Expect;
import io.accelport.conformance.internal.rig.Rig;
import io.accelport.conformance.internal.rig.Session;
import io.accelport.spi.memory.VirtualMemory;
import java.util.HashSet;
import java.util.Set;

/** Reservations, pages of the smallest size and mappings on device 0, which are undone when the rule ends. */
final class Pages {
    final VirtualMemory memory;
    final long size;
    private final Session session;
    private final Set<Long> mapped = new HashSet<>();

    Pages(Rig rig) {
        memory = rig.capability(VirtualMemory.class);
        session = rig.device().session();
        size = memory.granularity(0);
        Expect.that(size > 0 && Long.bitCount(size) == 1, "a granularity that is a power of two", "it is " + size);
    }

    long reserve(long pages) {
        long address = memory.reserve(0, pages * size);
        session.atEnd(() -> memory.unreserve(0, address, pages * size));
        return address;
    }

    long create() {
        long page = memory.createPage(0, size);
        session.atEnd(() -> memory.destroyPage(0, page, size));
        return page;
    }

    void map(long address, long page) {
        memory.map(0, address, size, page);
        noteMapped(address);
    }

    void noteMapped(long address) {
        mapped.add(address);
        session.atEnd(() -> unmap(address));
    }

    void noteUnmapped(long address) {
        mapped.remove(address);
    }

    void unmap(long address) {
        if (mapped.remove(address)) {
            memory.unmap(0, address, size);
        }
    }
}
