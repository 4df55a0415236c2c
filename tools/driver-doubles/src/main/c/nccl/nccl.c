/* NCCL, and RCCL, which exports the same names. Failed work stays on its stream until the communicator is aborted. */
#include "../collective/collective.h"

enum { DEVICE_ERROR = 1, SYSTEM_ERROR, INTERNAL_ERROR, BAD_ARGUMENT, BAD_USAGE, REMOTE_ERROR, IN_PROGRESS, TIMEOUT };
enum { LEGACY_STREAM = 1, PER_THREAD_STREAM = 2 };

typedef struct {
    char bytes[128];
} UniqueId;

/* The start of ncclConfig_t, which is all that release 2.14 has. */
typedef struct {
    size_t bytes;
    unsigned magic, version;
    int blocking, cluster_size;
} Configuration;

static const char *last_warning = "";

static int code(Status status) {
    switch (status) {
    case OK: return 0;
    case BAD_VALUE:
    case BAD_HANDLE:
    case BAD_ADDRESS: return BAD_ARGUMENT;
    case WRONG_DEVICE:
    case RANKS_DISAGREE: return BAD_USAGE;
    case NOT_READY: return IN_PROGRESS;
    case RANK_GONE: last_warning = "a peer closed its socket"; return REMOTE_ERROR;
    case CONNECT_FAILED:
    case JOIN_FAILED:
    case NO_HOST_MEMORY: return SYSTEM_ERROR;
    default: return DEVICE_ERROR;
    }
}

static Status bound(int *device) {
#ifdef __HIP_PLATFORM_AMD__
    *device = thread_device() == ANY_DEVICE ? 0 : thread_device();
    device_open_for_good(*device);
    return device_usable(*device);
#else
    return context_bound(device);
#endif
}

static int queue(Verb verb, Address source, Address target, size_t count, unsigned type, unsigned reduction, int other,
                 Handle communicator, Handle handle) {
    static const Type TYPES[] = {I8, U8, I32, U32, I64, U64, F16, F32, F64, BF16};
    int device;
    Stream *stream;
    if (type >= sizeof TYPES / sizeof *TYPES || reduction > AVERAGE) return BAD_ARGUMENT;
    TRY(code(bound(&device)));
    if (handle == PER_THREAD_STREAM) {
        stream = stream_per_thread(device);
    } else {
        TRY(code(stream_find(device, handle == LEGACY_STREAM ? 0 : handle, &stream)));
    }
    Call call = {verb, TYPES[type], reduction, other, count};
    return code(group_queue(device, stream, communicator, call, source, target));
}

int ncclGetVersion(int *version) {
    ENTER;
    if (!version) return BAD_ARGUMENT;
    *version = 22105;
    return 0;
}

const char *ncclGetErrorString(unsigned result) {
    static const char *const TEXTS[] = {"no error",      "the device failed", "a system call failed",
                                        "internal error", "invalid argument",  "invalid usage",
                                        "another rank failed", "in progress",  "timed out"};
    return result <= TIMEOUT ? TEXTS[result] : "unknown result";
}

int ncclGetUniqueId(UniqueId *id) {
    ENTER;
    if (!id) return BAD_ARGUMENT;
    group_new_id(id, sizeof *id);
    return 0;
}

int ncclCommInitRank(Handle *communicator, int size, UniqueId id, int rank) {
    ENTER;
    int device;
    TRY(code(bound(&device)));
    return code(group_join(device, &id, sizeof id, size, rank, HANGS | ABORTS_CALLS, communicator));
}

int ncclCommInitRankConfig(Handle *communicator, int size, UniqueId id, int rank, const Configuration *configuration) {
    ENTER;
    int device;
    TRY(code(bound(&device)));
    if (!configuration || configuration->bytes < sizeof *configuration || configuration->magic != 0xcafebeef) {
        return BAD_ARGUMENT;
    }
    bool blocks = configuration->version < 21400 || configuration->blocking;
    return code(group_join(device, &id, sizeof id, size, rank, HANGS | (blocks ? ABORTS_CALLS : NON_BLOCKING), communicator));
}

int ncclCommFinalize(Handle communicator) {
    ENTER;
    return code(group_finalize(communicator));
}

int ncclGroupStart(void) {
    ENTER;
    group_begin_calls();
    return 0;
}

int ncclGroupEnd(void) {
    ENTER;
    return code(group_end_calls());
}

const char *ncclGetLastError(Handle unused) {
    LOCKED;
    (void)unused;
    return last_warning;
}

int ncclCommDestroy(Handle communicator) {
    ENTER;
    return code(group_release(communicator, true));
}

int ncclCommAbort(Handle communicator) {
    ENTER;
    return code(group_release(communicator, false));
}

int ncclCommGetAsyncError(Handle handle, int *error) {
    ENTER;
    Communicator *communicator;
    if (!error || object_find(handle, COMMUNICATOR, ANY_DEVICE, &communicator)) return BAD_ARGUMENT;
    *error = code(group_progress(communicator));
    return 0;
}

int ncclAllReduce(Address source, Address target, size_t count, unsigned type, unsigned reduction, Handle communicator,
                  Handle stream) {
    ENTER;
    return queue(ALL_REDUCE, source, target, count, type, reduction, 0, communicator, stream);
}

int ncclBroadcast(Address source, Address target, size_t count, unsigned type, int root, Handle communicator,
                  Handle stream) {
    ENTER;
    return queue(BROADCAST, source, target, count, type, SUM, root, communicator, stream);
}

int ncclAllGather(Address source, Address target, size_t count, unsigned type, Handle communicator, Handle stream) {
    ENTER;
    return queue(ALL_GATHER, source, target, count, type, SUM, 0, communicator, stream);
}

int ncclReduceScatter(Address source, Address target, size_t count, unsigned type, unsigned reduction,
                      Handle communicator, Handle stream) {
    ENTER;
    return queue(REDUCE_SCATTER, source, target, count, type, reduction, 0, communicator, stream);
}

int ncclSend(Address source, size_t count, unsigned type, int peer, Handle communicator, Handle stream) {
    ENTER;
    return queue(SEND, source, 0, count, type, SUM, peer, communicator, stream);
}

int ncclRecv(Address target, size_t count, unsigned type, int peer, Handle communicator, Handle stream) {
    ENTER;
    return queue(RECEIVE, 0, target, count, type, SUM, peer, communicator, stream);
}
