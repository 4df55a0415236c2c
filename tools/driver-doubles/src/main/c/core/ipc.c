/*
 * Memory shared between processes. An export writes a ticket to a small file, and its key names the process, that file
 * and a serial number. An importer opens the file through /proc and holds a shared lock on it, which ends with its
 * process, so the exporter can tell whether anyone still has the memory mapped.
 */
#include <fcntl.h>
#include <inttypes.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <unistd.h>

#include "internal.h"

enum { FIELD_BITS = 21, ALLOWED = 16 };

#define TICKET_FILE "accelport-double-ticket"
#define MEMORY_FILE "accelport-double-memory"

typedef struct {
    uint64_t key;
    int memory_file, device;
    int64_t offset;
    size_t bytes, mapped_bytes;
    bool restricted;
    int allowed_count, allowed[ALLOWED];
} Ticket;

/* Not the operating system's number, as on a real card in a container. */
int ipc_process_id(void) {
    return getpid() + (1 << 24);
}

static bool read_ticket(int file, Ticket *ticket) {
    return pread(file, ticket, sizeof *ticket, 0) == sizeof *ticket;
}

static bool write_ticket(int file, const Ticket *ticket) {
    return pwrite(file, ticket, sizeof *ticket, 0) == sizeof *ticket;
}

/* A key is untrusted, so this opens nothing but a fake driver's own files. */
static int open_of_exporter(uint64_t key, int file, const char *name) {
    char path[64], target[64] = "", expected[64];
    snprintf(path, sizeof path, "/proc/%d/fd/%d", (int)(key >> 2 * FIELD_BITS), file);
    int length = snprintf(expected, sizeof expected, "/memfd:%s", name);
    if (readlink(path, target, sizeof target - 1) < length || strncmp(target, expected, (size_t)length)) return -1;
    return open(path, O_RDWR | O_CLOEXEC);
}

/* The oldest, if there are several. */
static Region *region_with_key(uint64_t key, Origin origin, int device) {
    Region *oldest = NULL;
    size_t cursor = 0;
    for (Object *object; (object = object_next(&cursor));) {
        Region *region = (Region *)object;
        if (object->kind == MEMORY && region->ticket >= 0 && region->key == key && region->origin == origin &&
            (device == ANY_DEVICE || object->device == device) && (!oldest || region->made_at < oldest->made_at)) {
            oldest = region;
        }
    }
    return oldest;
}

/* Tells whether the address is in an import whose memory is on another device than the importer's. */
bool ipc_is_remote(Address address) {
    Region *region = region_at(address);
    Ticket ticket;
    return region && region->origin == IMPORTED && read_ticket(region->ticket, &ticket) &&
           ticket.device != region->object.device;
}

bool ipc_is_exported(Address address) {
    Region *region = region_starting(address, ALLOCATED);
    return region && region->ticket >= 0;
}

Status ipc_export(int device, Address address, bool restricted, uint64_t *key) {
    Region *region = region_starting(address, ALLOCATED);
    if (!region) return violation(BAD_VALUE, "%#" PRIx64 " is not the start of an allocation", address);
    TRY(object_find(region->object.handle, MEMORY, device, &region));
    if (region->ticket < 0) {
        int file = memfd_create(TICKET_FILE, MFD_CLOEXEC);
        if (file < 0) return NO_HOST_MEMORY;
        uint64_t serial = (uint64_t)now_nanos() % (1 << FIELD_BITS);
        region->ticket = file;
        region->key = ((uint64_t)getpid() << FIELD_BITS | (uint64_t)file) << FIELD_BITS | serial;
        Ticket ticket = {.key = region->key,
                         .memory_file = memory_file(),
                         .device = device,
                         .offset = region->backing->file_offset,
                         .bytes = region->bytes,
                         .mapped_bytes = region->backing->bytes,
                         .restricted = restricted};
        if (!write_ticket(file, &ticket)) return NO_HOST_MEMORY;
    }
    *key = region->key;
    return OK;
}

Status ipc_allow(uint64_t key, int process) {
    Region *region = region_with_key(key, ALLOCATED, ANY_DEVICE);
    Ticket ticket;
    REQUIRE(region && read_ticket(region->ticket, &ticket) && ticket.allowed_count < ALLOWED);
    ticket.allowed[ticket.allowed_count++] = process;
    return write_ticket(region->ticket, &ticket) ? OK : NO_HOST_MEMORY;
}

static Status admit(int device, uint64_t key, bool enable_peer, int file, Ticket *ticket) {
    REQUIRE(read_ticket(file, ticket) && ticket->key == key);
    bool allowed = !ticket->restricted;
    for (int i = 0; i < ticket->allowed_count; i++) allowed |= ticket->allowed[i] == ipc_process_id();
    if (!allowed) return NOT_PERMITTED;
    return ticket->device == device || (enable_peer && peer_possible(device, ticket->device)) ||
                   peer_enabled(device, ticket->device)
               ? OK
               : NO_PEER;
}

static Backing *map_exported(const Ticket *ticket) {
    int file = open_of_exporter(ticket->key, ticket->memory_file, MEMORY_FILE);
    if (file < 0) return NULL;
    char *host = mmap(NULL, ticket->mapped_bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, ticket->offset);
    close(file);
    return host == MAP_FAILED ? NULL : backing_over(host, ticket->mapped_bytes, true);
}

Status ipc_import(int device, uint64_t key, bool enable_peer, Address *address) {
    REQUIRE(address);
    if (region_with_key(key, ALLOCATED, ANY_DEVICE)) return NO_CONTEXT;
    if (region_with_key(key, IMPORTED, device)) return violation(BAD_VALUE, "the handle is open on this device already");
    int file = open_of_exporter(key, (int)((key >> FIELD_BITS) % (1 << FIELD_BITS)), TICKET_FILE);
    REQUIRE(file >= 0);
    Ticket ticket;
    Status status = admit(device, key, enable_peer, file, &ticket);
    Region *region = status ? NULL : region_fenced(device, IMPORTED, ticket.bytes, map_exported(&ticket));
    if (!region) {
        close(file);
        return status ? status : NO_MEMORY;
    }
    flock(file, LOCK_SH);
    region->ticket = file;
    region->key = key;
    *address = region->base;
    return OK;
}

Status ipc_close_import(int device, Address address) {
    Region *region = region_starting(address, IMPORTED);
    if (!region) return violation(BAD_VALUE, "%#" PRIx64 " is not an import", address);
    TRY(object_find(region->object.handle, MEMORY, device, &region));
    object_delete(&region->object);
    return OK;
}

void ipc_withdraw(Region *region) {
    if (region->ticket < 0) return;
    if (region->origin == ALLOCATED && flock(region->ticket, LOCK_EX | LOCK_NB)) {
        violation(OK, "%#" PRIx64 " is still mapped by an importer", region->base);
    }
    close(region->ticket);
    region->ticket = -1;
}

/* Closes the oldest import of the key, on whichever device it is. */
Status ipc_close_key(uint64_t key) {
    Region *region = region_with_key(key, IMPORTED, ANY_DEVICE);
    if (region) {
        object_delete(&region->object);
        return OK;
    }
    region = region_with_key(key, ALLOCATED, ANY_DEVICE);
    if (!region) return violation(BAD_VALUE, "the key is neither exported nor imported here");
    ipc_withdraw(region);
    return OK;
}

/* Repeats the key in hexadecimal to the end of the handle, so a binding that passes only part of it is caught. */
void ipc_pack(uint64_t key, void *handle, size_t bytes) {
    char digits[17];
    snprintf(digits, sizeof digits, "%016" PRIx64, key);
    for (size_t i = 0; i < bytes; i++) ((char *)handle)[i] = digits[i % 16];
}

Status ipc_unpack(const void *handle, size_t bytes, uint64_t *key) {
    char digits[17] = "";
    *key = strtoull(memcpy(digits, handle, 16), NULL, 16);
    ipc_pack(*key, digits, 16);
    for (size_t i = 0; i < bytes; i++) REQUIRE(((const char *)handle)[i] == digits[i % 16]);
    return OK;
}
