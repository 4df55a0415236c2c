package io.accelport.plugin.bang;

import io.accelport.plugin.support.Symbol;
import io.accelport.plugin.support.backend.MappingCalls;

/** CNDrv's virtual memory functions. */
interface CndrvMappingApi extends MappingCalls {
    @Override
    @Symbol("cnMemGetAllocationGranularity")
    int granularity(long bytesOut, long properties, int option);

    @Override
    @Symbol("cnMemAddressReserve")
    int reserve(long addressOut, long bytes, long alignment, long hint, long flags);

    @Override
    @Symbol("cnMemAddressFree")
    int unreserve(long address, long bytes);

    @Override
    @Symbol("cnMemCreate")
    int create(long pageOut, long bytes, long properties, long flags);

    @Override
    @Symbol("cnMemRelease")
    int release(long page);

    @Override
    @Symbol("cnMemMap")
    int map(long address, long bytes, long offset, long page, long flags);

    @Override
    @Symbol("cnMemUnmap")
    int unmap(long address, long bytes);

    @Override
    @Symbol("cnMemSetAccess")
    int setAccess(long address, long bytes, long descriptors, long count);
}
