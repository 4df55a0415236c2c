/* AscendCL's virtual memory. A location's fields are in the reverse of CUDA's order, and pinned is 0. */
#include "acl_double.h"

enum { ON_DEVICE = 1, HBM_HUGE = 4, HBM_GIB = 10, READ = 1, READ_WRITE = 3 };

typedef struct {
    uint32_t id, type;
} Location;

typedef struct {
    int handle_type, allocation_type, memory;
    Location location;
    uint64_t reserved;
} Properties;

typedef struct {
    uint32_t flags;
    Location location;
    uint32_t reserved[3];
} Grant;

_Static_assert(sizeof(Properties) == 32 && sizeof(Grant) == 24, "aclrtPhysicalMemProp and aclrtMemAccessDesc");

static size_t granularity_of(const Properties *properties) {
    return properties->memory == HBM_GIB ? 1 << 30 : PAGE_GRANULARITY;
}

static Status check_properties(const Properties *properties) {
    if (!setting("virtual_memory", 1)) return RT_UNSUPPORTED;
    REQUIRE(properties && !properties->handle_type && !properties->allocation_type && !properties->reserved);
    REQUIRE((properties->memory == HBM_HUGE || properties->memory == HBM_GIB) && properties->location.type == ON_DEVICE);
    return device_check((int)properties->location.id);
}

int aclrtMemGetAllocationGranularity(const Properties *properties, unsigned option, size_t *granularity) {
    ENTER_INITIALIZED;
    CHECK(check_properties(properties));
    EXPECT(granularity && option <= 1);
    *granularity = granularity_of(properties);
    return 0;
}

int aclrtReserveMemAddress(Address *address, size_t bytes, size_t alignment, Address hint, uint64_t flags) {
    ENTER_BOUND;
    if (!setting("virtual_memory", 1)) return acl_code(RT_UNSUPPORTED);
    EXPECT(!alignment && !hint && flags <= 1);
    return acl_code(address_reserve(device, bytes, bytes % (1 << 30) ? 0 : 1 << 30, address));
}

int aclrtReleaseMemAddress(Address address) {
    ENTER_BOUND;
    return acl_code(address_free(address, reserved_bytes_at(address)));
}

int aclrtMallocPhysical(Handle *page, size_t bytes, const Properties *properties, uint64_t flags) {
    ENTER_BOUND;
    CHECK(check_properties(properties));
    EXPECT(flags == 0 && bytes % granularity_of(properties) == 0);
    return acl_code(page_create((int)properties->location.id, bytes, page));
}

int aclrtFreePhysical(Handle page) {
    ENTER_BOUND;
    return acl_code(page_release(page));
}

int aclrtMapMem(Address address, size_t bytes, size_t offset, Handle page, uint64_t flags) {
    ENTER_BOUND;
    EXPECT(offset == 0 && flags == 0);
    return acl_code(page_map(address, bytes, page, MAP_USABLE | MAP_ONCE | MAP_OWN_RESERVATION));
}

int aclrtUnmapMem(Address address) {
    ENTER_BOUND;
    return acl_code(page_unmap(address, mapped_bytes_at(address)));
}

int aclrtMemSetAccess(Address address, size_t bytes, const Grant *grants, size_t count) {
    ENTER_BOUND;
    EXPECT(grants && count && bytes == mapped_bytes_at(address));
    for (const Grant *grant = grants; grant < grants + count; grant++) {
        EXPECT(grant->location.type == ON_DEVICE && (grant->flags <= READ || grant->flags == READ_WRITE));
        CHECK(page_set_access(address, bytes, (int)grant->location.id, grant->flags & READ, grant->flags == READ_WRITE));
    }
    return 0;
}
