/* Virtual memory: reserved addresses, pages, and the mappings between them. */
#include <sys/mman.h>

#include "stand_in.h"

enum { UNBACKED = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE };

/* A page, whose key is its handle, or a mapping, whose key is its address. */
typedef struct Entry {
    struct Entry *next;
    uint64_t key;
    Backing backing;
    bool accessible;
} Entry;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static Entry *pages, *mappings;
static bool next_map_fails;

/* HIP files a page's handle as if it were an address, so handles lie apart from each other and from all real memory. */
static uint64_t next_handle = UINT64_C(1) << 60;

void stand_in_fail_next_map(void) {
    HOLD(mutex);
    next_map_fails = true;
}

/* Returns the link to an entry, or the list's null end. */
static Entry **link_to(Entry **list, uint64_t key) {
    while (*list && (*list)->key != key) list = &(*list)->next;
    return list;
}

static void add(Entry **list, uint64_t key, Backing backing) {
    Entry *entry = new_zeroed(sizeof *entry);
    *entry = (Entry){*list, key, backing, false};
    *list = entry;
}

static void drop(Entry **link) {
    Entry *entry = *link;
    *link = entry->next;
    free(entry);
}

hsa_status_t hsa_amd_vmem_address_reserve(void **address, size_t bytes, uint64_t hint, uint64_t flags) {
    *address = mmap(NULL, bytes, PROT_NONE, UNBACKED, -1, 0);
    return *address == MAP_FAILED ? HSA_STATUS_ERROR_OUT_OF_RESOURCES : OK;
}

hsa_status_t hsa_amd_vmem_address_free(void *address, size_t bytes) {
    return munmap(address, bytes) ? HSA_STATUS_ERROR_INVALID_ALLOCATION : OK;
}

hsa_status_t hsa_amd_vmem_handle_create(hsa_amd_memory_pool_t pool, size_t bytes, hsa_amd_memory_type_t type,
                                        uint64_t flags, hsa_amd_vmem_alloc_handle_t *page) {
    Backing backing;
    if (!backing_create(pool, bytes, &backing)) return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
    HOLD(mutex);
    page->handle = next_handle;
    next_handle += bytes;
    add(&pages, page->handle, backing);
    return OK;
}

hsa_status_t hsa_amd_vmem_handle_release(hsa_amd_vmem_alloc_handle_t page) {
    HOLD(mutex);
    Entry **link = link_to(&pages, page.handle);
    if (!*link) return HSA_STATUS_ERROR_INVALID_ALLOCATION;
    backing_destroy((*link)->backing);
    drop(link);
    return OK;
}

hsa_status_t hsa_amd_vmem_map(void *address, size_t bytes, size_t offset, hsa_amd_vmem_alloc_handle_t handle,
                              uint64_t flags) {
    HOLD(mutex);
    if (next_map_fails) {
        next_map_fails = false;
        return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
    }
    Entry *page = *link_to(&pages, handle.handle);
    if (!page || bytes != page->backing.bytes || *link_to(&mappings, (uint64_t)address) ||
        mmap(address, bytes, PROT_NONE, MAP_SHARED | MAP_FIXED, page->backing.file, 0) != address) {
        return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    }
    add(&mappings, (uint64_t)address, page->backing);
    return OK;
}

hsa_status_t hsa_amd_vmem_unmap(void *address, size_t bytes) {
    HOLD(mutex);
    Entry **link = link_to(&mappings, (uint64_t)address);
    if (!*link || bytes != (*link)->backing.bytes) return HSA_STATUS_ERROR_INVALID_ALLOCATION;
    drop(link);
    return mmap(address, bytes, PROT_NONE, UNBACKED | MAP_FIXED, -1, 0) == address ? OK : HSA_STATUS_ERROR;
}

/* The range must consist of whole mappings. A grant to one agent serves all of them. */
hsa_status_t hsa_amd_vmem_set_access(void *address, size_t bytes, const hsa_amd_memory_access_desc_t *grants,
                                     size_t count) {
    HOLD(mutex);
    for (size_t offset = 0; offset != bytes;) {
        Entry *mapping = *link_to(&mappings, (uint64_t)address + offset);
        if (!mapping || mapping->backing.bytes > bytes - offset) return HSA_STATUS_ERROR_INVALID_ALLOCATION;
        mapping->accessible = true;
        offset += mapping->backing.bytes;
    }
    return mprotect(address, bytes, PROT_READ | PROT_WRITE) ? HSA_STATUS_ERROR : OK;
}

hsa_status_t hsa_amd_vmem_get_access(void *address, hsa_access_permission_t *access, hsa_agent_t agent) {
    HOLD(mutex);
    Entry *mapping = *link_to(&mappings, (uint64_t)address);
    if (!mapping) return HSA_STATUS_ERROR_INVALID_ALLOCATION;
    *access = mapping->accessible ? HSA_ACCESS_PERMISSION_RW : HSA_ACCESS_PERMISSION_NONE;
    return OK;
}
