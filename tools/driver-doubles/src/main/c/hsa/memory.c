/* Memory pools, allocations, and sharing them between processes. */
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "stand_in.h"

/* A pool's handle is its agent's times POOL_KINDS, plus its kind. */
enum { FINE_GRAINED, KERNEL_ARGUMENTS, COARSE_GRAINED, GROUP, POOL_KINDS };
enum { PAGE_BYTES = 4096, GROUP_BYTES = 64 << 10, NO_AGENT = 0 };

static const uint64_t CAPACITY = UINT64_C(8) << 30;

typedef struct Allocation {
    struct Allocation *next;
    void *address;
    Backing backing;
} Allocation;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static Allocation *allocations;
static uint64_t used_bytes[AGENT_LIMIT];
static _Atomic int free_lag_microseconds;

void stand_in_lag_after_free(int microseconds) {
    free_lag_microseconds = microseconds;
}

static uint64_t agent_of(hsa_amd_memory_pool_t pool) {
    return pool.handle / POOL_KINDS;
}

hsa_status_t hsa_amd_agent_iterate_memory_pools(hsa_agent_t agent, hsa_status_t (*visit)(hsa_amd_memory_pool_t, void *),
                                                void *data) {
    int on_cpu[] = {FINE_GRAINED, KERNEL_ARGUMENTS, COARSE_GRAINED}, on_gpu[] = {COARSE_GRAINED, FINE_GRAINED, GROUP};
    hsa_status_t status = OK;
    for (int i = 0; i < 3 && status == OK; i++) {
        int kind = agent.handle == CPU ? on_cpu[i] : on_gpu[i];
        status = visit((hsa_amd_memory_pool_t){agent.handle * POOL_KINDS + (uint64_t)kind}, data);
    }
    return status;
}

hsa_status_t hsa_amd_memory_pool_get_info(hsa_amd_memory_pool_t pool, hsa_amd_memory_pool_info_t attribute, void *value) {
    static const uint32_t FLAGS[POOL_KINDS] = {
        [FINE_GRAINED] = HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED,
        [KERNEL_ARGUMENTS] = HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED | HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_KERNARG_INIT,
        [COARSE_GRAINED] = HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED,
    };
    int kind = (int)(pool.handle % POOL_KINDS);
    switch (attribute) {
    case HSA_AMD_MEMORY_POOL_INFO_SEGMENT: return ANSWER(int, kind == GROUP ? HSA_AMD_SEGMENT_GROUP : HSA_AMD_SEGMENT_GLOBAL);
    case HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS: return ANSWER(uint32_t, FLAGS[kind]);
    case HSA_AMD_MEMORY_POOL_INFO_SIZE: return ANSWER(size_t, kind == GROUP ? GROUP_BYTES : CAPACITY);
    case HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_GRANULE:
    case HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_REC_GRANULE:
    case HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_ALIGNMENT: return ANSWER(size_t, PAGE_BYTES);
    default: return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    }
}

/* The GPUs are PCIe cards that can reach each other's memory, and the CPU can reach neither's. */
hsa_status_t hsa_amd_agent_memory_pool_get_info(hsa_agent_t agent, hsa_amd_memory_pool_t pool,
                                                hsa_amd_agent_memory_pool_info_t attribute, void *value) {
    switch (attribute) {
    case HSA_AMD_AGENT_MEMORY_POOL_INFO_ACCESS:
        if (agent.handle == agent_of(pool)) return ANSWER(int, HSA_AMD_MEMORY_POOL_ACCESS_ALLOWED_BY_DEFAULT);
        if (agent.handle == CPU) return ANSWER(int, HSA_AMD_MEMORY_POOL_ACCESS_NEVER_ALLOWED);
        return ANSWER(int, HSA_AMD_MEMORY_POOL_ACCESS_DISALLOWED_BY_DEFAULT);
    case HSA_AMD_AGENT_MEMORY_POOL_INFO_NUM_LINK_HOPS: return ANSWER(uint32_t, 1);
    case HSA_AMD_AGENT_MEMORY_POOL_INFO_LINK_INFO:
        return ANSWER(hsa_amd_memory_pool_link_info_t, .link_type = HSA_AMD_LINK_INFO_TYPE_PCIE, .numa_distance = 20,
                      .atomic_support_32bit = true, .atomic_support_64bit = true);
    default: return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    }
}

uint64_t free_bytes(uint64_t agent) {
    HOLD(mutex);
    return CAPACITY - used_bytes[agent];
}

bool backing_create(hsa_amd_memory_pool_t pool, size_t bytes, Backing *backing) {
    HOLD(mutex);
    if (bytes > CAPACITY - used_bytes[agent_of(pool)]) return false;
    *backing = (Backing){memfd_create("hsa-stand-in", MFD_CLOEXEC), agent_of(pool), bytes};
    if (backing->file < 0 || ftruncate(backing->file, (off_t)bytes)) abort();
    used_bytes[backing->agent] += bytes;
    return true;
}

void backing_destroy(Backing backing) {
    HOLD(mutex);
    close(backing.file);
    if (backing.agent != NO_AGENT) used_bytes[backing.agent] -= backing.bytes;
}

static hsa_status_t add_allocation(Backing backing, void **address) {
    *address = mmap(NULL, backing.bytes, PROT_READ | PROT_WRITE, MAP_SHARED, backing.file, 0);
    if (*address == MAP_FAILED) {
        *address = NULL;
        backing_destroy(backing);
        return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
    }
    Allocation *allocation = new_zeroed(sizeof *allocation);
    HOLD(mutex);
    *allocation = (Allocation){allocations, *address, backing};
    allocations = allocation;
    return OK;
}

/* Returns the link to the allocation at an address, or the list's null end. */
static Allocation **link_to(const void *address) {
    Allocation **link = &allocations;
    while (*link && (*link)->address != address) link = &(*link)->next;
    return link;
}

static Allocation *remove_allocation(const void *address) {
    HOLD(mutex);
    Allocation **link = link_to(address), *allocation = *link;
    if (allocation) *link = allocation->next;
    return allocation;
}

hsa_status_t hsa_amd_memory_pool_allocate(hsa_amd_memory_pool_t pool, size_t bytes, uint32_t flags, void **address) {
    Backing backing;
    return backing_create(pool, bytes, &backing) ? add_allocation(backing, address) : HSA_STATUS_ERROR_OUT_OF_RESOURCES;
}

hsa_status_t hsa_amd_memory_pool_free(void *address) {
    Allocation *allocation = remove_allocation(address);
    if (!allocation) return address ? HSA_STATUS_ERROR_INVALID_ALLOCATION : OK;
    munmap(address, allocation->backing.bytes);
    backing_destroy(allocation->backing);
    free(allocation);
    if (free_lag_microseconds) usleep((useconds_t)free_lag_microseconds);
    return OK;
}

hsa_status_t hsa_amd_memory_lock_to_pool(void *host, size_t bytes, hsa_agent_t *agents, int count,
                                         hsa_amd_memory_pool_t pool, uint32_t flags, void **on_device) {
    *on_device = host;
    return OK;
}

/* HIP asks this only about memory that it did not allocate. */
hsa_status_t hsa_amd_pointer_info(const void *address, hsa_amd_pointer_info_t *info, void *(*allocate)(size_t),
                                  uint32_t *count, hsa_agent_t **agents) {
    info->type = HSA_EXT_POINTER_TYPE_UNKNOWN;
    return OK;
}

/* A handle is the exporter's process id and file descriptor. */
hsa_status_t hsa_amd_ipc_memory_create(void *address, size_t bytes, hsa_amd_ipc_memory_t *handle) {
    HOLD(mutex);
    Allocation *allocation = *link_to(address);
    if (!allocation) return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    *handle = (hsa_amd_ipc_memory_t){{(uint32_t)getpid(), (uint32_t)allocation->backing.file}};
    return OK;
}

hsa_status_t hsa_amd_ipc_memory_attach(const hsa_amd_ipc_memory_t *handle, size_t bytes, uint32_t count,
                                       const hsa_agent_t *agents, void **address) {
    char path[64];
    snprintf(path, sizeof path, "/proc/%u/fd/%u", handle->handle[0], handle->handle[1]);
    int file = open(path, O_RDWR | O_CLOEXEC);
    return file < 0 ? HSA_STATUS_ERROR_INVALID_ARGUMENT : add_allocation((Backing){file, NO_AGENT, bytes}, address);
}

hsa_status_t hsa_amd_ipc_memory_detach(void *address) {
    return hsa_amd_memory_pool_free(address);
}
