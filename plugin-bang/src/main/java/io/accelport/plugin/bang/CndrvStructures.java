package io.accelport.plugin.bang;

import io.accelport.plugin.support.Scratch;
import io.accelport.plugin.support.backend.MappingCalls;

/** {@code CNmemAllocationProp} and {@code CNmemAccessDesc}. */
final class CndrvStructures implements MappingCalls.Structures {
    private static final int PROPERTIES_BYTES = 20;
    private static final int PROPERTIES_LOCATION = 8;
    private static final int ACCESS_BYTES = 20;
    private static final int ONLY_ALLOCATION_TYPE = 1;
    private static final int ON_DEVICE = 1;

    @Override
    public long properties(Scratch scratch, int device) {
        long properties = scratch.allocate(PROPERTIES_BYTES);
        scratch.putInt(properties, ONLY_ALLOCATION_TYPE);
        locate(scratch, properties + PROPERTIES_LOCATION, device);
        return properties;
    }

    @Override
    public long readWriteAccess(Scratch scratch, int device) {
        // Reading and writing is 0 here, so all but the location stays zero.
        long access = scratch.allocate(ACCESS_BYTES);
        locate(scratch, access, device);
        return access;
    }

    private static void locate(Scratch scratch, long location, int device) {
        scratch.putInt(location, ON_DEVICE);
        scratch.putInt(location + Integer.BYTES, device);
    }
}
