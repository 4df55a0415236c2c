package io.accelport.plugin.support.gpu;

import io.accelport.plugin.support.Scratch;
import io.accelport.plugin.support.backend.MappingCalls;

/** The properties of an allocation and the access descriptor, which HIP lays out as CUDA does from its release 5.4 on. */
public final class GpuStructures implements MappingCalls.Structures {
    static final int PROPERTIES_BYTES = 32;
    static final int PROPERTIES_TYPE = 0;
    static final int PROPERTIES_LOCATION_TYPE = 8;
    static final int PROPERTIES_LOCATION_ID = 12;
    static final int ACCESS_BYTES = 12;
    static final int ACCESS_LOCATION_TYPE = 0;
    static final int ACCESS_LOCATION_ID = 4;
    static final int ACCESS_FLAGS = 8;

    static final int PINNED = 1;
    static final int ON_DEVICE = 1;
    static final int READ_WRITE = 3;

    /** Creates one. It has no state. */
    public GpuStructures() {}

    @Override
    public long properties(Scratch scratch, int device) {
        long properties = scratch.allocate(PROPERTIES_BYTES);
        scratch.putInt(properties + PROPERTIES_TYPE, PINNED);
        scratch.putInt(properties + PROPERTIES_LOCATION_TYPE, ON_DEVICE);
        scratch.putInt(properties + PROPERTIES_LOCATION_ID, device);
        return properties;
    }

    @Override
    public long readWriteAccess(Scratch scratch, int device) {
        long access = scratch.allocate(ACCESS_BYTES);
        scratch.putInt(access + ACCESS_LOCATION_TYPE, ON_DEVICE);
        scratch.putInt(access + ACCESS_LOCATION_ID, device);
        scratch.putInt(access + ACCESS_FLAGS, READ_WRITE);
        return access;
    }
}
