package io.accelport.plugin.hip;

import io.accelport.plugin.support.Symbol;
import io.accelport.plugin.support.backend.MappingCalls;

/** The runtime's virtual memory functions. */
interface HipMappingApi extends MappingCalls {
    @Override
    @Symbol("hipMemGetAllocationGranularity")
    int granularity(long bytesOut, long properties, int option);

    @Override
    @Symbol("hipMemAddressReserve")
    int reserve(long addressOut, long bytes, long alignment, long hint, long flags);

    @Override
    @Symbol("hipMemAddressFree")
    int unreserve(long address, long bytes);

    @Override
    @Symbol("hipMemCreate")
    int create(long pageOut, long bytes, long properties, long flags);

    @Override
    @Symbol("hipMemRelease")
    int release(long page);

    @Override
    @Symbol("hipMemMap")
    int map(long address, long bytes, long offset, long page, long flags);

    @Override
    @Symbol("hipMemUnmap")
    int unmap(long address, long bytes);

    @Override
    @Symbol("hipMemSetAccess")
    int setAccess(long address, long bytes, long descriptors, long count);

    int hipMemGetAccess(long flagsOut, long location, long address);
}
