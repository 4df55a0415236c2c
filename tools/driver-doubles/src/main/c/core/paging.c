/* Virtual memory: reservations, pages and the mappings between them. Unmapping waits for nothing. */
#include <inttypes.h>
#include <sys/mman.h>

#include "internal.h"

typedef struct {
    Object object;
    void *fence;
    size_t fence_bytes;
    Address base;
    size_t bytes;
} Reservation;

typedef struct {
    Object object;
    Backing *backing;
    size_t bytes;
    int mappings;
    bool released; /* It goes with its last mapping. */
} Page;

static bool is_granular(uint64_t value) {
    return value && value % PAGE_GRANULARITY == 0;
}

static void dispose_reservation(Object *object) {
    Reservation *reservation = (Reservation *)object;
    munmap(reservation->fence, reservation->fence_bytes);
    free(reservation);
}

Status address_reserve(int device, size_t bytes, size_t alignment, Address *address) {
    REQUIRE(address && is_granular(bytes) && (alignment & (alignment - 1)) == 0);
    if (alignment < PAGE_GRANULARITY) alignment = PAGE_GRANULARITY;
    void *fence = bytes + alignment > bytes ? fence_reserve(bytes + alignment) : NULL;
    if (!fence) return NO_MEMORY;
    Reservation *reservation = object_new(sizeof *reservation, RESERVATION, device);
    reservation->object.dispose = dispose_reservation;
    reservation->fence = fence;
    reservation->fence_bytes = bytes + alignment;
    reservation->bytes = bytes;
    *address = reservation->base = ((Address)fence + alignment) & ~(alignment - 1);
    return OK;
}

static Reservation *reservation_around(Address address, size_t bytes) {
    size_t cursor = 0;
    for (Object *object; (object = object_next(&cursor));) {
        Reservation *found = (Reservation *)object;
        if (object->kind == RESERVATION && found->base <= address && address + bytes <= found->base + found->bytes) {
            return found;
        }
    }
    return NULL;
}

size_t reserved_bytes_at(Address address) {
    Reservation *reservation = reservation_around(address, 1);
    return reservation && reservation->base == address ? reservation->bytes : 0;
}

size_t mapped_bytes_at(Address address) {
    Region *mapping = region_starting(address, MAPPED_PAGE);
    return mapping ? mapping->bytes : 0;
}

Status address_free(Address address, size_t bytes) {
    if (!bytes || reserved_bytes_at(address) != bytes) {
        return violation(BAD_VALUE, "%zu bytes at %#" PRIx64 " are not exactly a reservation", bytes, address);
    }
    if (regions_overlap(address, bytes)) return violation(BAD_VALUE, "the reservation still has mappings");
    object_delete(&reservation_around(address, bytes)->object);
    return OK;
}

static void dispose_page(Object *object) {
    Page *page = (Page *)object;
    devices[object->device].used_bytes -= page->bytes;
    backing_release(page->backing);
    free(page);
}

Status page_create(int device, size_t bytes, Handle *handle) {
    TRY(device_check(device));
    REQUIRE(handle && is_granular(bytes));
    Backing *backing = bytes <= device_free_bytes(device) ? backing_on_device(bytes) : NULL;
    if (!backing) return NO_MEMORY;
    Page *page = object_new(sizeof *page, PAGE, device);
    page->object.dispose = dispose_page;
    page->backing = backing;
    page->bytes = bytes;
    devices[device].used_bytes += bytes;
    *handle = page->object.handle;
    return OK;
}

static Status page_find(Handle handle, Page **page) {
    if (object_find(handle, PAGE, ANY_DEVICE, page)) return BAD_VALUE;
    return (*page)->released ? violation(BAD_VALUE, "the page was released") : OK;
}

Status page_release(Handle handle) {
    Page *page;
    TRY(page_find(handle, &page));
    page->released = true;
    if (!page->mappings) object_delete(&page->object);
    return OK;
}

Status page_map(Address address, size_t bytes, Handle handle, unsigned rules) {
    Page *page;
    TRY(page_find(handle, &page));
    Reservation *reservation = reservation_around(address, bytes);
    if (!is_granular(address) || bytes != page->bytes || !reservation || regions_overlap(address, bytes)) {
        return violation(BAD_VALUE, "%zu bytes at %#" PRIx64 " are not a reserved, free place for the page", bytes, address);
    }
    if (rules & MAP_ONCE && page->mappings) return violation(BAD_VALUE, "the page is mapped already");
    if (rules & MAP_OWN_RESERVATION && reservation->object.device != page->object.device) {
        return violation(BAD_VALUE, "the reservation serves another device");
    }
    page->backing->references++;
    page->mappings++;
    Region *mapping = region_new(page->object.device, MAPPED_PAGE, address, bytes, page->backing);
    mapping->related = handle;
    if (rules & MAP_USABLE) mapping->readers = mapping->writers = 1u << page->object.device;
    return OK;
}

static Status whole_mappings(Address address, size_t bytes) {
    size_t done = 0;
    for (size_t step; done < bytes && (step = mapped_bytes_at(address + done));) done += step;
    return bytes && done == bytes
               ? OK
               : violation(BAD_VALUE, "%zu bytes at %#" PRIx64 " are not whole mappings", bytes, address);
}

Status page_unmap(Address address, size_t bytes) {
    TRY(whole_mappings(address, bytes));
    for (size_t done = 0; done < bytes;) {
        Region *mapping = region_at(address + done);
        Page *page = object_peek(mapping->related, PAGE);
        done += mapping->bytes;
        object_delete(&mapping->object);
        if (page && --page->mappings == 0 && page->released) object_delete(&page->object);
    }
    return OK;
}

bool page_get_access(Address address, int device, bool *read, bool *write) {
    if (device_check(device) || !mapped_bytes_at(address)) return false;
    Region *mapping = region_at(address);
    *read = mapping->readers >> device & 1;
    *write = mapping->writers >> device & 1;
    return true;
}

Status page_set_access(Address address, size_t bytes, int device, bool read, bool write) {
    TRY(device_check(device));
    TRY(whole_mappings(address, bytes));
    unsigned bit = 1u << device;
    for (size_t done = 0; done < bytes;) {
        Region *mapping = region_at(address + done);
        if (mapping->object.device != device && !peer_possible(device, mapping->object.device)) return BAD_DEVICE;
        mapping->readers = read ? mapping->readers | bit : mapping->readers & ~bit;
        mapping->writers = write ? mapping->writers | bit : mapping->writers & ~bit;
        done += mapping->bytes;
    }
    return OK;
}
