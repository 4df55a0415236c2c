/* Copies and fills. A range is checked when the work is queued, and again when it runs. */
#include <inttypes.h>

#include "internal.h"

typedef struct {
    Address address;
    bool pageable; /* Host memory that the driver knows nothing of. */
} Side;

typedef struct {
    Task task;
    Side target, source;
    size_t bytes;
} Copy;

typedef struct {
    Task task;
    Address address;
    int value;
    size_t bytes;
} Fill;

/* Bytes that lie together, and the memory that must stay while they are used. */
typedef struct {
    char *data;
    size_t bytes;
    Backing *backing;
} Piece;

static bool reaches(int device, const Region *region, bool writing) {
    if ((writing ? region->writers : region->readers) >> device & 1) return true;
    return region->origin <= IMPORTED && peer_enabled(device, region->object.device);
}

Status range_check(int device, Address address, size_t bytes, bool writing) {
    for (size_t done = 0; done < bytes;) {
        Region *region = region_at(address + done);
        if (!region || (done && region->origin != MAPPED_PAGE)) {
            return violation(BAD_ADDRESS, "%zu bytes at %#" PRIx64 " are not all device memory", bytes, address);
        }
        if (!reaches(device, region, writing)) {
            return violation(BAD_ADDRESS, "device %d has no access to %#" PRIx64, device, address + done);
        }
        done = region->base + region->bytes - address;
    }
    return OK;
}

static Status resolve(int device, End end, size_t bytes, bool writing, Side *side) {
    Region *region = region_at(end.address);
    *side = (Side){end.address, !region};
    int place = end.place;
    if (place == INFERRED) place = region && !region_is_host(region) ? device : ON_HOST;
    if (place != ON_HOST) {
        TRY(device_check(place));
        return range_check(place, end.address, bytes, writing);
    }
    REQUIRE(end.address);
    if (region && !region_is_host(region)) {
        return violation(BAD_ADDRESS, "%#" PRIx64 " is device memory, but was passed as host memory", end.address);
    }
    if (region && bytes > region->base + region->bytes - end.address) {
        return violation(BAD_ADDRESS, "%zu bytes at %#" PRIx64 " overrun pinned memory", bytes, end.address);
    }
    return OK;
}

static Status hold(const Task *task, Side side, size_t offset, size_t bytes, Piece *piece) {
    Address address = side.address + offset;
    *piece = (Piece){(char *)address, bytes - offset, NULL};
    if (side.pageable) return OK;
    Region *region = region_at(address);
    if (!region || region->made_at > task->queued_at) {
        return violation(ILLEGAL_ACCESS, "%#" PRIx64 " was freed while queued work still needed it", address);
    }
    size_t available = region->base + region->bytes - address;
    if (available < piece->bytes) piece->bytes = available;
    piece->data = region->data + (address - region->base);
    piece->backing = region->backing;
    region->backing->references++;
    return OK;
}

static void let_go(Piece piece) {
    if (piece.backing) backing_release(piece.backing);
}

static Status transfer(const Task *task, Side target, Side source, size_t bytes) {
    for (size_t done = 0; done < bytes;) {
        Piece to, from;
        TRY(hold(task, target, done, bytes, &to));
        Status status = hold(task, source, done, bytes, &from);
        if (status == OK) {
            size_t step = to.bytes < from.bytes ? to.bytes : from.bytes;
            core_unlock(NULL);
            memmove(to.data, from.data, step);
            core_lock();
            done += step;
        }
        let_go(to);
        let_go(from);
        TRY(status);
    }
    return OK;
}

Status task_visit(const Task *task, Address address, size_t bytes, void (*visit)(char *, size_t, void *), void *data) {
    for (size_t done = 0; done < bytes;) {
        Piece piece;
        TRY(hold(task, (Side){address, false}, done, bytes, &piece));
        core_unlock(NULL);
        visit(piece.data, piece.bytes, data);
        core_lock();
        let_go(piece);
        done += piece.bytes;
    }
    return OK;
}

Status task_read(const Task *task, void *target, Address source, size_t bytes) {
    return transfer(task, (Side){(Address)target, true}, (Side){source, false}, bytes);
}

Status task_write(const Task *task, Address target, const void *source, size_t bytes) {
    return transfer(task, (Side){target, false}, (Side){(Address)source, true}, bytes);
}

static Status run_copy(Task *task) {
    Copy *work = (Copy *)task;
    return transfer(task, work->target, work->source, work->bytes);
}

Status copy(int device, Stream *stream, End target, End source, size_t bytes) {
    if (!bytes) return OK;
    Copy work = {.task = {.run = run_copy, .queued_at = next_tick()}, .bytes = bytes};
    TRY(resolve(device, target, bytes, true, &work.target));
    TRY(resolve(device, source, bytes, false, &work.source));
    if (target.address < source.address + bytes && source.address < target.address + bytes) {
        return violation(BAD_VALUE, "the source and the target of a copy overlap");
    }
    if (!stream) return run_copy(&work.task);
    if (work.target.pageable || work.source.pageable) TRY(capture_forbids(capture_of(stream), "a pageable copy"));
    Mark mark = stream_submit(stream, &work.task, sizeof work);
    return traits.pageable_copies_block && (work.target.pageable || work.source.pageable) ? mark_await(mark) : OK;
}

static void set_bytes(char *data, size_t bytes, void *value) {
    memset(data, *(int *)value, bytes);
}

static Status run_fill(Task *task) {
    Fill *work = (Fill *)task;
    return task_visit(task, work->address, work->bytes, set_bytes, &work->value);
}

Status fill(int device, Stream *stream, Address address, int value, size_t bytes) {
    TRY(range_check(device, address, bytes, true));
    Fill work = {{.run = run_fill, .queued_at = next_tick()}, address, value, bytes};
    if (!stream) return run_fill(&work.task);
    stream_submit(stream, &work.task, sizeof work);
    return OK;
}

/* Lets a test look at device memory, or change it, behind the back of every stream. */
int double_access(Address address, void *host, size_t bytes, int writing) {
    LOCKED;
    Task now = {.queued_at = next_tick()};
    return writing ? task_write(&now, address, host, bytes) : task_read(&now, host, address, bytes);
}

int double_device_of(Address address) {
    LOCKED;
    return memory_device(address);
}
