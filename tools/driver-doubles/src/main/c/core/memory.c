/* Allocation of device, managed and pinned memory. */
#include <inttypes.h>
#include <sys/mman.h>

#include "internal.h"

enum { POISON = 0xCD, POISON_BYTES = 4096 };

/* Fresh memory is not zero. Only the ends are marked, so that the rest costs nothing until it is used. */
static void poison(Region *region) {
    size_t bytes = region->bytes < POISON_BYTES ? region->bytes : POISON_BYTES;
    memset(region->data, POISON, bytes);
    memset(region->data + region->bytes - bytes, POISON, bytes);
}

Status memory_allocate(int device, size_t bytes, Address *address) {
    REQUIRE(address && bytes);
    TRY(capture_permits_unsafe_call());
    if (bytes > device_free_bytes(device)) return NO_MEMORY;
    Region *region = region_fenced(device, ALLOCATED, bytes, backing_on_device(bytes));
    if (!region) return NO_MEMORY;
    region->charged_bytes = bytes;
    devices[device].used_bytes += bytes;
    poison(region);
    *address = region->base;
    return OK;
}

static Region *host_region(int device, Origin origin, size_t bytes, bool mapped) {
    if (bytes > (size_t)setting("pinned_limit", INT64_C(8) << 30)) return NULL;
    char *host = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (host == MAP_FAILED) return NULL;
    Region *region = region_new(device, origin, (Address)host, bytes, backing_over(host, bytes, true));
    region->readers = region->writers = mapped ? ~0u : 0;
    poison(region);
    return region;
}

Status memory_allocate_managed(int device, size_t bytes, Address *address) {
    REQUIRE(address && bytes);
    Region *region = host_region(device, MANAGED, bytes, true);
    if (!region) return NO_MEMORY;
    *address = region->base;
    return OK;
}

Status memory_free(int device, Address address) {
    Region *region = region_starting(address, ALLOCATED);
    if (!region) region = region_starting(address, MANAGED);
    if (!region) return violation(BAD_ADDRESS, "%#" PRIx64 " is not the start of a live allocation", address);
    TRY(object_find(region->object.handle, MEMORY, device, &region));
    object_delete(&region->object);
    return OK;
}

Status memory_range(Address address, Address *base, size_t *bytes) {
    Region *region = region_at(address);
    if (!region) return NOT_FOUND;
    if (base) *base = region->base;
    if (bytes) *bytes = region->bytes;
    return OK;
}

bool memory_is_on_device(Address address) {
    Region *region = region_at(address);
    return region && !region_is_host(region);
}

int memory_device(Address address) {
    return memory_is_on_device(address) ? region_at(address)->object.device : ON_HOST;
}

Status pinned_allocate(int device, size_t bytes, bool mapped, void **host) {
    REQUIRE(host && bytes);
    Region *region = host_region(device, PINNED, bytes, mapped);
    if (!region) return NO_HOST_MEMORY;
    *host = region->data;
    return OK;
}

Status pinned_free(void *host) {
    TRY(capture_permits_call());
    Region *region = region_starting((Address)host, PINNED);
    if (!region) return violation(BAD_ADDRESS, "%p is not the start of live pinned memory", host);
    if (object_peek(region->related, MEMORY)) return violation(BAD_VALUE, "%p is still registered", host);
    object_delete(&region->object);
    return OK;
}

Status pinned_register(int device, void *host, size_t bytes, bool mapped) {
    REQUIRE(host && bytes);
    if (regions_overlap((Address)host, bytes)) return REGISTERED;
    Region *region = region_new(device, HOST_REGISTERED, (Address)host, bytes, backing_over(host, bytes, false));
    region->readers = region->writers = mapped ? ~0u : 0;
    return OK;
}

Status pinned_unregister(void *host) {
    Region *region = region_at((Address)host);
    if (!region || region->base != (Address)host || !region_is_host(region)) return NOT_REGISTERED;
    Object *alias = object_peek(region->related, MEMORY);
    if (!alias && region->origin != HOST_REGISTERED) return NOT_REGISTERED;
    if (alias) object_delete(alias);
    if (region->origin == HOST_REGISTERED) object_delete(&region->object);
    return OK;
}

Status pinned_on_device(void *host, Address *address) {
    Region *region = region_at((Address)host);
    REQUIRE(address && region && region_is_host(region));
    Region *alias = object_peek(region->related, MEMORY);
    REQUIRE(alias || region->readers);
    *address = (alias ? alias : region)->base + ((Address)host - region->base);
    return OK;
}

/* Gives pinned or registered memory a device address of its own. */
Status pinned_alias(int device, void *host, Address *address) {
    Region *region = region_at((Address)host);
    REQUIRE(address && region && region_is_host(region) && region->base == (Address)host);
    if (object_peek(region->related, MEMORY)) return REGISTERED;
    region->backing->references++;
    Region *alias = region_fenced(device, ALIAS, region->bytes, region->backing);
    if (!alias) return NO_MEMORY;
    alias->data = region->data;
    region->related = alias->object.handle;
    *address = alias->base;
    return OK;
}

Status memory_map_to_host(int device, Address address, size_t bytes, void **host) {
    Region *region = region_at(address);
    REQUIRE(host && bytes && region && region->origin == ALLOCATED);
    TRY(range_check(device, address, bytes, true));
    char *data = region->data + (address - region->base);
    REQUIRE(!regions_overlap((Address)data, bytes));
    region->backing->references++;
    region_new(device, HOST_REGISTERED, (Address)data, bytes, region->backing)->data = data;
    *host = data;
    return OK;
}

Status memory_unmap_from_host(void *host, size_t bytes) {
    Region *region = region_starting((Address)host, HOST_REGISTERED);
    if (!region || region->bytes != bytes) return violation(BAD_ADDRESS, "%p is not a mapping of that size", host);
    object_delete(&region->object);
    return OK;
}
