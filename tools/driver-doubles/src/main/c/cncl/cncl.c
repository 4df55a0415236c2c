/* CNCL, with one rank for each call that joins. Failed work stays on its queue until the communicator is aborted. */
#include "../cnrt/bang_double.h"
#include "../collective/collective.h"

enum { SYSTEM = 0x02, RUNTIME = 0x03, BAD_ARGUMENT = 0x07, UNSUPPORTED = 0x11, ASYNC_ERROR = 0x16, NULL_POINTER = 0x21 };
enum { INITIALIZED_ALREADY = 0x71, ID_BYTES = 136 };

static int code(Status status) {
    switch (status) {
    case OK: return 0;
    case BAD_VALUE:
    case BAD_DEVICE:
    case BAD_HANDLE:
    case BAD_ADDRESS:
    case WRONG_DEVICE: return BAD_ARGUMENT;
    case RANK_GONE:
    case RANKS_DISAGREE: return ASYNC_ERROR;
    case CONNECT_FAILED:
    case JOIN_FAILED:
    case NO_HOST_MEMORY: return SYSTEM;
    default: return RUNTIME;
    }
}

static int queue(Verb verb, Address source, Address target, size_t count, unsigned type, unsigned reduction, int other,
                 Handle communicator, Handle handle) {
    static const Type TYPES[] = {[0x10] = F16, BF16, F32, [0x20] = I8, I16, I32, I64, [0x30] = U8, U16, U32, U64};
    int device;
    Stream *stream;
    if (type >= sizeof TYPES / sizeof *TYPES || reduction > MINIMUM) return BAD_ARGUMENT;
    TRY(code(bang_runtime_device(&device)));
    TRY(code(bang_queue(device, handle, &stream)));
    Call call = {verb, TYPES[type], reduction, other, count};
    return code(group_queue(device, stream, communicator, call, source, target));
}

int cnclGetLibVersion(int *major, int *minor, int *patch) {
    ENTER;
    return bang_version(12500, major, minor, patch) ? NULL_POINTER : 0;
}

const char *cnclGetErrorStr(int result) {
    switch (result) {
    case 0: return "success";
    case SYSTEM: return "a system call failed";
    case RUNTIME: return "a runtime call failed";
    case BAD_ARGUMENT: return "invalid argument";
    case UNSUPPORTED: return "not supported";
    case ASYNC_ERROR: return "work failed in the background";
    case NULL_POINTER: return "null pointer";
    case INITIALIZED_ALREADY: return "initialized already";
    default: return "unknown result";
    }
}

int cnclGetCliqueId(void *id) {
    ENTER;
    if (!id) return NULL_POINTER;
    group_new_id(id, ID_BYTES);
    return 0;
}

/* The real library takes an id only once in a process, which rules out ranks that are threads. */
static bool is_used_up(const void *id) {
    static uint64_t latest;
    uint64_t previous = latest;
    return !ipc_unpack(id, ID_BYTES, &latest) && latest == previous && setting("clique_id_once", 1);
}

int cnclInitComms(Handle *communicators, int local_count, const int *devices, const int *ranks, int size, const void *id) {
    ENTER;
    if (!communicators || !devices || !ranks) return NULL_POINTER;
    if (local_count != 1 || !id) return UNSUPPORTED;
    TRY(code(device_check(*devices)));
    if (is_used_up(id)) return INITIALIZED_ALREADY;
    device_open_for_good(*devices);
    return code(group_join(*devices, id, ID_BYTES, size, *ranks, HANGS | ABORTS_CALLS, communicators));
}

int cnclGroupStart(void) {
    ENTER;
    group_begin_calls();
    return 0;
}

int cnclGroupEnd(void) {
    ENTER;
    return code(group_end_calls());
}

int cnclFreeComm(Handle communicator) {
    ENTER;
    return code(group_release(communicator, true));
}

int cnclDestroyComms(const Handle *communicators, int count) {
    ENTER;
    if (!communicators) return NULL_POINTER;
    for (int i = 0; i < count; i++) TRY(code(group_release(communicators[i], true)));
    return 0;
}

int cnclAbortComm(Handle communicator) {
    ENTER;
    return code(group_release(communicator, false));
}

int cnclGetCommAsyncError(Handle handle) {
    ENTER;
    Communicator *communicator;
    TRY(code(object_find(handle, COMMUNICATOR, ANY_DEVICE, &communicator)));
    return code(communicator->error);
}

int cnclAllReduce(Address source, Address target, size_t count, unsigned type, unsigned reduction, Handle communicator,
                  Handle stream) {
    ENTER;
    return queue(ALL_REDUCE, source, target, count, type, reduction, 0, communicator, stream);
}

int cnclBroadcast(Address source, Address target, size_t count, unsigned type, int root, Handle communicator,
                  Handle stream) {
    ENTER;
    return queue(BROADCAST, source, target, count, type, SUM, root, communicator, stream);
}

int cnclAllGather(Address source, Address target, size_t count, unsigned type, Handle communicator, Handle stream) {
    ENTER;
    return queue(ALL_GATHER, source, target, count, type, SUM, 0, communicator, stream);
}

int cnclReduceScatter(Address source, Address target, size_t count, unsigned type, unsigned reduction,
                      Handle communicator, Handle stream) {
    ENTER;
    return queue(REDUCE_SCATTER, source, target, count, type, reduction, 0, communicator, stream);
}

int cnclSend(Address source, size_t count, unsigned type, int peer, Handle communicator, Handle stream) {
    ENTER;
    return queue(SEND, source, 0, count, type, SUM, peer, communicator, stream);
}

int cnclRecv(Address target, size_t count, unsigned type, int peer, Handle communicator, Handle stream) {
    ENTER;
    return queue(RECEIVE, 0, target, count, type, SUM, peer, communicator, stream);
}
