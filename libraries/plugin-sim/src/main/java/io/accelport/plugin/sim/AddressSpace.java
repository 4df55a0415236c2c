package io.accelport.plugin.sim;

import io.accelport.spi.OutOfDeviceMemoryException;
import java.util.HashSet;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Which storage lies at which address, on all devices. An address is never handed out twice, and ranges have gaps
 * between them, so a stale address or an overrun always hits nothing.
 */
final class AddressSpace {
    static final long LARGEST_RANGE = 1L << 50;
    private static final long END = 1L << 62;

    private final NavigableMap<Long, Mapping> mappings = new TreeMap<>();
    private long next = 0x7000_0000_0000L;

    enum Origin {
        ALLOCATION,
        PAGE,
        IMPORT
    }

    record Mapping(Origin origin, int device, long address, Storage storage, Set<Integer> openTo) {
        long end() {
            return address + storage.size();
        }
    }

    /** Returns an odd multiple of the alignment, to catch callers who count on more than was promised. */
    long claim(long bytes, long alignment) {
        if (bytes > LARGEST_RANGE || next > END) {
            throw new OutOfDeviceMemoryException("The simulator has no " + bytes + " addresses in a row left.");
        }
        long address = ((next + alignment) & -alignment) | alignment;
        next = address + bytes;
        return address;
    }

    void add(Origin origin, Device device, long address, Storage storage) {
        mappings.put(address, new Mapping(origin, device.ordinal, address, storage, new HashSet<>()));
    }

    void remove(Mapping mapping) {
        mappings.remove(mapping.address());
    }

    Mapping exactly(Origin origin, Device device, long address, long bytes) {
        Mapping mapping = mappings.get(address);
        if (mapping == null
                || mapping.origin() != origin
                || mapping.device() != device.ordinal
                || mapping.storage().size() != bytes) {
            throw new Misuse(Misuse.range(address, bytes) + " are not one live " + origin + " of this device");
        }
        return mapping;
    }

    @Nullable
    Mapping at(long address) {
        Map.Entry<Long, Mapping> below = mappings.floorEntry(address);
        return below != null && address < below.getValue().end() ? below.getValue() : null;
    }

    boolean isEmpty(long address, long bytes) {
        return at(address) == null && mappings.subMap(address, address + bytes).isEmpty();
    }

    /** Checks that the whole range is memory of its owner, and open to the device that will touch it. */
    void checkRange(int owner, int user, long address, long bytes) {
        Misuse.unless(bytes > 0, "the size is not above zero");
        for (long done = 0; done < bytes; ) {
            Mapping mapping = at(address + done);
            if (mapping == null || mapping.device() != owner) {
                throw new Misuse(Misuse.range(address, bytes) + " are not inside live memory of device " + owner);
            }
            if (user != owner
                    && mapping.origin() == Origin.PAGE
                    && !mapping.openTo().contains(user)) {
                throw new Misuse(Misuse.range(address, bytes) + " include a page that this device was not granted");
            }
            done = mapping.end() - address;
        }
    }
}
