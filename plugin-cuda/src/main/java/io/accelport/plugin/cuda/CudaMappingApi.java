package io.accelport.plugin.cuda;

import io.accelport.plugin.support.Symbol;
import io.accelport.plugin.support.backend.MappingCalls;

/** The driver's virtual memory functions. */
interface CudaMappingApi extends MappingCalls {
    @Override
    @Symbol("cuMemGetAllocationGranularity")
    int granularity(long bytesOut, long properties, int option);

    @Override
    @Symbol("cuMemAddressReserve")
    int reserve(long addressOut, long bytes, long alignment, long hint, long flags);

    @Override
    @Symbol("cuMemAddressFree")
    int unreserve(long address, long bytes);

    @Override
    @Symbol("cuMemCreate")
    int create(long pageOut, long bytes, long properties, long flags);

    @Override
    @Symbol("cuMemRelease")
    int release(long page);

    @Override
    @Symbol("cuMemMap")
    int map(long address, long bytes, long offset, long page, long flags);

    @Override
    @Symbol("cuMemUnmap")
    int unmap(long address, long bytes);

    @Override
    @Symbol("cuMemSetAccess")
    int setAccess(long address, long bytes, long descriptors, long count);
}
