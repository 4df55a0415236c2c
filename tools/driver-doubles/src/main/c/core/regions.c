/*
 * The address space. A device address lies in a fence, a range that the host may not touch, and its bytes lie elsewhere,
 * in one sparse file that other processes can map.
 */
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "internal.h"

enum { HOST_PAGE = 1 << 16 };

static Region **regions; /* Sorted by address. */
static size_t region_count, region_capacity;
static int file = -1;
static int64_t file_end;

int memory_file(void) {
    if (file < 0) file = memfd_create("accelport-double-memory", MFD_CLOEXEC);
    return file;
}

Backing *backing_over(char *host, size_t bytes, bool unmap) {
    Backing *backing = must(malloc(sizeof *backing));
    *backing = (Backing){.references = 1, .host = host, .bytes = bytes, .file_offset = -1, .unmap = unmap};
    return backing;
}

Backing *backing_on_device(size_t bytes) {
    int64_t length = (int64_t)((bytes + HOST_PAGE - 1) / HOST_PAGE * HOST_PAGE);
    if (ftruncate(memory_file(), file_end + length)) return NULL;
    char *host = mmap(NULL, (size_t)length, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_NORESERVE, file, file_end);
    if (host == MAP_FAILED) return NULL;
    Backing *backing = backing_over(host, (size_t)length, true);
    backing->file_offset = file_end;
    file_end += length;
    return backing;
}

void backing_release(Backing *backing) {
    if (--backing->references) return;
    if (backing->unmap) munmap(backing->host, backing->bytes);
    if (backing->file_offset >= 0) {
        fallocate(file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, backing->file_offset, (off_t)backing->bytes);
    }
    free(backing);
}

void *fence_reserve(size_t bytes) {
    void *fence = mmap(NULL, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return fence == MAP_FAILED ? NULL : fence;
}

/* Returns the index of the first region that ends after the address. */
static size_t search(Address address) {
    size_t low = 0, high = region_count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (regions[middle]->base + regions[middle]->bytes <= address) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

bool regions_overlap(Address address, size_t bytes) {
    size_t index = search(address);
    return index < region_count && regions[index]->base < address + bytes;
}

Region *region_at(Address address) {
    size_t index = search(address);
    return index < region_count && regions[index]->base <= address ? regions[index] : NULL;
}

Region *region_starting(Address address, Origin origin) {
    Region *region = region_at(address);
    return region && region->base == address && region->origin == origin ? region : NULL;
}

bool region_is_host(const Region *region) {
    return region->origin >= MANAGED;
}

static void dispose(Object *object) {
    Region *region = (Region *)object;
    size_t index = search(region->base);
    memmove(regions + index, regions + index + 1, (--region_count - index) * sizeof *regions);
    ipc_withdraw(region);
    devices[object->device].used_bytes -= region->charged_bytes;
    if (region->fence) munmap(region->fence, region->fence_bytes);
    backing_release(region->backing);
    free(region);
}

Region *region_new(int device, Origin origin, Address base, size_t bytes, Backing *backing) {
    Region *region = object_new(sizeof *region, MEMORY, device);
    region->object.dispose = dispose;
    region->origin = origin;
    region->base = base;
    region->bytes = bytes;
    region->backing = backing;
    region->data = backing->host;
    region->made_at = next_tick();
    region->ticket = -1;
    if (region_count == region_capacity) {
        region_capacity = region_capacity ? 2 * region_capacity : 256;
        regions = must(realloc(regions, region_capacity * sizeof *regions));
    }
    size_t index = search(base);
    memmove(regions + index + 1, regions + index, (region_count++ - index) * sizeof *regions);
    regions[index] = region;
    return region;
}

/* Starts one step of alignment into its fence, so it is aligned no better than promised and touches no neighbour. */
Region *region_fenced(int device, Origin origin, size_t bytes, Backing *backing) {
    char *fence = backing ? fence_reserve(bytes + traits.alignment) : NULL;
    if (!fence) {
        if (backing) backing_release(backing);
        return NULL;
    }
    Region *region = region_new(device, origin, (Address)fence + traits.alignment, bytes, backing);
    region->fence = fence;
    region->fence_bytes = bytes + traits.alignment;
    region->readers = region->writers = 1u << device;
    return region;
}

/* Host memory stays, since a thread may still be reading it while the process exits. */
void regions_stop(void) {
    for (size_t index = region_count; index-- > 0;) {
        if (!region_is_host(regions[index])) object_delete(&regions[index]->object);
    }
    if (file >= 0) close(file);
}
