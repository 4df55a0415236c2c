/* HIP's virtual memory. The allocation properties were rearranged after 5.2. */
#include <string.h>

#include "hip_double.h"

typedef struct {
    unsigned char compression;
    hipMemLocation location;
    int handle_type, type;
    unsigned short usage;
    void *win32;
} OldProperties;

typedef struct {
    int type, handle_type;
    hipMemLocation location;
    void *win32;
    unsigned char compression, rdma;
    unsigned short usage;
} Properties;

#if HIP_VERSION_MAJOR == 5 && HIP_VERSION_MINOR == 2
typedef OldProperties HeaderProperties;
#else
typedef Properties HeaderProperties;
#endif
_Static_assert(sizeof(HeaderProperties) == sizeof(hipMemAllocationProp), "the header's size");
_Static_assert(offsetof(HeaderProperties, location) == offsetof(hipMemAllocationProp, location), "the header's location");
_Static_assert(offsetof(HeaderProperties, type) == offsetof(hipMemAllocationProp, type), "the header's type");

static hipError_t device_in(const hipMemAllocationProp *given, int *device) {
    Properties properties;
    OldProperties old;
    if (!setting("virtual_memory", 1)) return hipErrorNotSupported;
    EXPECT(given);
    memcpy(&properties, given, sizeof properties);
    memcpy(&old, given, sizeof old);
    if (hip_is_5_2()) {
        properties = (Properties){old.type, old.handle_type, old.location, old.win32, old.compression, 0, old.usage};
    }
    EXPECT(properties.type == hipMemAllocationTypePinned && properties.location.type == hipMemLocationTypeDevice);
    EXPECT((unsigned)properties.handle_type <= hipMemHandleTypePosixFileDescriptor);
    EXPECT(!properties.win32 && !properties.compression && !properties.usage);
    return hip_code(device_check(*device = properties.location.id));
}

hipError_t hipMemGetAllocationGranularity(size_t *granularity, const hipMemAllocationProp *properties,
                                          hipMemAllocationGranularity_flags option) {
    ENTER;
    int device;
    TRY(device_in(properties, &device));
    EXPECT(granularity && option <= hipMemAllocationGranularityRecommended);
    *granularity = PAGE_GRANULARITY;
    return hipSuccess;
}

hipError_t hipMemAddressReserve(void **address, size_t bytes, size_t alignment, void *hint, unsigned long long flags) {
    ENTER_BOUND;
    EXPECT(flags == 0 && (Address)hint % PAGE_GRANULARITY == 0);
    if (bytes % PAGE_GRANULARITY) return hipErrorOutOfMemory;
    return hip_code(address_reserve(device, bytes, alignment, (Address *)address));
}

hipError_t hipMemAddressFree(void *address, size_t bytes) {
    ENTER_BOUND;
    return hip_code(address_free((Address)address, bytes));
}

hipError_t hipMemCreate(hipMemGenericAllocationHandle_t *page, size_t bytes, const hipMemAllocationProp *properties,
                        unsigned long long flags) {
    ENTER_BOUND;
    TRY(device_in(properties, &device));
    EXPECT(flags == 0);
    return hip_code(page_create(device, bytes, (Handle *)page));
}

hipError_t hipMemRelease(hipMemGenericAllocationHandle_t page) {
    ENTER_BOUND;
    return hip_code(page_release((Handle)page));
}

hipError_t hipMemMap(void *address, size_t bytes, size_t offset, hipMemGenericAllocationHandle_t page,
                     unsigned long long flags) {
    ENTER_BOUND;
    EXPECT(offset == 0 && flags == 0);
    /* The real runtime only logs a failure of the layer below it. */
    if (bytes && (Address)address == (Address)setting("unmappable_address", 0)) return hipSuccess;
    return hip_code(page_map((Address)address, bytes, (Handle)page, MAP_ONCE));
}

hipError_t hipMemGetAccess(unsigned long long *flags, const hipMemLocation *location, void *address) {
    ENTER_BOUND;
    EXPECT(flags && location && location->type == hipMemLocationTypeDevice);
    bool read, write;
    EXPECT(page_get_access((Address)address, location->id, &read, &write));
    *flags = write ? hipMemAccessFlagsProtReadWrite : read ? hipMemAccessFlagsProtRead : hipMemAccessFlagsProtNone;
    return hipSuccess;
}

hipError_t hipMemUnmap(void *address, size_t bytes) {
    ENTER_BOUND;
    return hip_code(page_unmap((Address)address, bytes));
}

hipError_t hipMemSetAccess(void *address, size_t bytes, const hipMemAccessDesc *grants, size_t count) {
    ENTER_BOUND;
    EXPECT(grants && count);
    for (const hipMemAccessDesc *grant = grants; grant < grants + count; grant++) {
        bool write = grant->flags == hipMemAccessFlagsProtReadWrite;
        bool read = write || grant->flags == hipMemAccessFlagsProtRead;
        EXPECT(grant->location.type == hipMemLocationTypeDevice && (read || !grant->flags));
        CHECK(page_set_access((Address)address, bytes, grant->location.id, read, write));
    }
    return hipSuccess;
}
