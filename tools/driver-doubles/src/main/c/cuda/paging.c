/* CUDA's virtual memory. */
#include "cuda_double.h"

static CUresult check_properties(const CUmemAllocationProp *properties) {
    if (!setting("virtual_memory", 1)) return CUDA_ERROR_NOT_SUPPORTED;
    EXPECT(properties && properties->type == CU_MEM_ALLOCATION_TYPE_PINNED);
    EXPECT(properties->requestedHandleTypes <= CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR);
    EXPECT(properties->location.type == CU_MEM_LOCATION_TYPE_DEVICE && !properties->win32HandleMetaData);
    EXPECT(!properties->allocFlags.compressionType && !properties->allocFlags.usage);
    return cuda_code(device_check(properties->location.id));
}

CUresult cuMemGetAllocationGranularity(size_t *granularity, const CUmemAllocationProp *properties,
                                       CUmemAllocationGranularity_flags option) {
    ENTER_INITIALIZED;
    TRY(check_properties(properties));
    EXPECT(granularity && option <= CU_MEM_ALLOC_GRANULARITY_RECOMMENDED);
    *granularity = PAGE_GRANULARITY;
    return CUDA_SUCCESS;
}

CUresult cuMemAddressReserve(CUdeviceptr *address, size_t bytes, size_t alignment, CUdeviceptr hint,
                             unsigned long long flags) {
    ENTER_BOUND;
    EXPECT(flags == 0 && hint % PAGE_GRANULARITY == 0);
    return cuda_code(address_reserve(device, bytes, alignment, (Address *)address));
}

CUresult cuMemAddressFree(CUdeviceptr address, size_t bytes) {
    ENTER_BOUND;
    return cuda_code(address_free(address, bytes));
}

CUresult cuMemCreate(CUmemGenericAllocationHandle *page, size_t bytes, const CUmemAllocationProp *properties,
                     unsigned long long flags) {
    ENTER_BOUND;
    TRY(check_properties(properties));
    EXPECT(flags == 0);
    return cuda_code(page_create(properties->location.id, bytes, (Handle *)page));
}

CUresult cuMemRelease(CUmemGenericAllocationHandle page) {
    ENTER_BOUND;
    return cuda_code(page_release(page));
}

CUresult cuMemMap(CUdeviceptr address, size_t bytes, size_t offset, CUmemGenericAllocationHandle page,
                  unsigned long long flags) {
    ENTER_BOUND;
    EXPECT(offset == 0 && flags == 0);
    return cuda_code(page_map(address, bytes, page, 0));
}

CUresult cuMemUnmap(CUdeviceptr address, size_t bytes) {
    ENTER_BOUND;
    return cuda_code(page_unmap(address, bytes));
}

CUresult cuMemSetAccess(CUdeviceptr address, size_t bytes, const CUmemAccessDesc *grants, size_t count) {
    ENTER_BOUND;
    EXPECT(grants && count);
    for (const CUmemAccessDesc *grant = grants; grant < grants + count; grant++) {
        bool write = grant->flags == CU_MEM_ACCESS_FLAGS_PROT_READWRITE;
        bool read = write || grant->flags == CU_MEM_ACCESS_FLAGS_PROT_READ;
        EXPECT(grant->location.type == CU_MEM_LOCATION_TYPE_DEVICE && (read || !grant->flags));
        CHECK(page_set_access(address, bytes, grant->location.id, read, write));
    }
    return CUDA_SUCCESS;
}
