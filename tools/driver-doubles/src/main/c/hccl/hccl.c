/* HCCL. It has no abort, so failed work leaves its stream with no result, and only the communicator tells. */
#include "../acl/acl_double.h"
#include "../collective/collective.h"

enum { PARAMETER = 1, NULL_POINTER = 2, MEMORY_ERROR = 3, UNSUPPORTED = 5, TIMEOUT = 9, RUNTIME = 15, REMOTE = 21 };
enum { ID_BYTES = 4108 };

static int code(Status status) {
    switch (status) {
    case OK: return 0;
    case BAD_VALUE:
    case BAD_HANDLE:
    case BAD_ADDRESS:
    case WRONG_DEVICE:
    case RANKS_DISAGREE: return PARAMETER;
    case RANK_GONE: return REMOTE;
    case CONNECT_FAILED:
    case JOIN_FAILED: return TIMEOUT;
    case NO_HOST_MEMORY: return MEMORY_ERROR;
    default: return RUNTIME;
    }
}

/* Every type can be moved, but each family of chips reduces only some. */
static bool reduces(Type type, Reduction reduction) {
    bool wide = type == I64 || type == U64 || type == F64;
    if (type == U8 || type == U16 || type == U32) return false;
    switch (setting("chip", 0)) {
    case CHIP_950: return reduction != PRODUCT || wide;
    case CHIP_910A: return type != I16 && type != BF16 && type != U64 && type != F64;
    case CHIP_310P: return !wide && type != BF16 && (type != I16 || reduction == SUM);
    default: return type != U64 && type != F64 && (reduction != PRODUCT || (type != I16 && type != BF16));
    }
}

static int queue(Verb verb, Address source, Address target, uint64_t count, unsigned type, unsigned reduction,
                 uint32_t other, Handle communicator, Handle handle) {
    static const Type TYPES[] = {I8, I16, I32, F16, F32, I64, U64, U8, U16, U32, F64, BF16};
    int device;
    Stream *stream;
    if (type >= sizeof TYPES / sizeof *TYPES || reduction > MINIMUM) return UNSUPPORTED;
    if ((verb == ALL_REDUCE || verb == REDUCE_SCATTER) && !reduces(TYPES[type], reduction)) return UNSUPPORTED;
    TRY(code(context_bound(&device)));
    TRY(code(stream_find(device, handle, &stream)));
    Call call = {verb, TYPES[type], reduction, (int)other, count};
    return code(group_queue(device, stream, communicator, call, source, target));
}

const char *HcclGetErrorString(int result) {
    switch (result) {
    case 0: return "success";
    case PARAMETER: return "invalid parameter";
    case NULL_POINTER: return "null pointer";
    case MEMORY_ERROR: return "memory error";
    case UNSUPPORTED: return "not supported";
    case TIMEOUT: return "timed out";
    case RUNTIME: return "a runtime call failed";
    case REMOTE: return "another rank failed";
    default: return "unknown result";
    }
}

int HcclGetRootInfo(void *id) {
    ENTER;
    int device;
    if (!id) return NULL_POINTER;
    TRY(code(context_bound(&device)));
    group_new_id(id, ID_BYTES);
    return 0;
}

int HcclCommInitRootInfo(uint32_t size, const void *id, uint32_t rank, Handle *communicator) {
    ENTER;
    int device;
    if (!id || !communicator) return NULL_POINTER;
    TRY(code(context_bound(&device)));
    return code(group_join(device, id, ID_BYTES, (int)size, (int)rank, 0, communicator));
}

int HcclCommDestroy(Handle communicator) {
    ENTER;
    return code(group_release(communicator, false));
}

int HcclGetCommAsyncError(Handle handle, int *error) {
    ENTER;
    Communicator *communicator;
    if (!error) return NULL_POINTER;
    TRY(code(object_find(handle, COMMUNICATOR, ANY_DEVICE, &communicator)));
    *error = code(communicator->error);
    return 0;
}

int HcclAllReduce(Address source, Address target, uint64_t count, unsigned type, unsigned reduction, Handle communicator,
                  Handle stream) {
    ENTER;
    return queue(ALL_REDUCE, source, target, count, type, reduction, 0, communicator, stream);
}

int HcclBroadcast(Address buffer, uint64_t count, unsigned type, uint32_t root, Handle communicator, Handle stream) {
    ENTER;
    return queue(BROADCAST, buffer, buffer, count, type, SUM, root, communicator, stream);
}

int HcclAllGather(Address source, Address target, uint64_t count, unsigned type, Handle communicator, Handle stream) {
    ENTER;
    return queue(ALL_GATHER, source, target, count, type, SUM, 0, communicator, stream);
}

int HcclReduceScatter(Address source, Address target, uint64_t count, unsigned type, unsigned reduction,
                      Handle communicator, Handle stream) {
    ENTER;
    return queue(REDUCE_SCATTER, source, target, count, type, reduction, 0, communicator, stream);
}

int HcclBarrier(Handle communicator, Handle stream) {
    ENTER;
    return queue(ALL_GATHER, 0, 0, 0, 0, SUM, 0, communicator, stream);
}

int HcclSend(Address source, uint64_t count, unsigned type, uint32_t peer, Handle communicator, Handle stream) {
    ENTER;
    return queue(SEND, source, 0, count, type, SUM, peer, communicator, stream);
}

int HcclRecv(Address target, uint64_t count, unsigned type, uint32_t peer, Handle communicator, Handle stream) {
    ENTER;
    return queue(RECEIVE, 0, target, count, type, SUM, peer, communicator, stream);
}

typedef struct {
    int receives;
    Address buffer;
    uint64_t count;
    unsigned type;
    uint32_t peer;
} Item;

int HcclBatchSendRecv(const Item *items, uint32_t count, Handle communicator, Handle stream) {
    ENTER;
    if (!items) return NULL_POINTER;
    int result = count ? 0 : PARAMETER;
    group_begin_calls();
    for (const Item *item = items; item < items + count && !result; item++) {
        result = queue(item->receives ? RECEIVE : SEND, item->buffer, item->buffer, item->count, item->type, SUM, item->peer,
                       communicator, stream);
    }
    int ended = code(group_end_calls());
    return result ? result : ended;
}
