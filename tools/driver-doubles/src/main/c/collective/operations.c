/*
 * The operations. Ranks first compare their calls, so a send waits for its receive and a disagreement is found. Then each
 * sends its whole source to those that need it, and works out its own result.
 */
#include <stdlib.h>
#include <string.h>

#include "collective.h"

typedef struct {
    Task task;
    Handle communicator;
    Call call;
    Address source, target;
} Operation;

/* Whether this thread is between the start and the end of a group of calls, and the communicator that those use. */
static _Thread_local bool grouping;
static _Thread_local Handle grouped;

static bool is_pairwise(Call call) {
    return call.verb == SEND || call.verb == RECEIVE;
}

static bool takes_part(const Communicator *communicator, Call call, int rank) {
    return rank != communicator->rank && (!is_pairwise(call) || rank == call.other);
}

static bool contributes(const Communicator *communicator, Call call, int rank) {
    if (call.verb == SEND) return rank == communicator->rank;
    return call.verb == RECEIVE || call.verb == BROADCAST ? rank == call.other : true;
}

static size_t source_bytes(const Communicator *communicator, Call call) {
    return call.count * type_bytes(call.type) * (call.verb == REDUCE_SCATTER ? (size_t)communicator->size : 1);
}

static size_t target_bytes(const Communicator *communicator, Call call) {
    size_t parts = call.verb == ALL_GATHER ? (size_t)communicator->size : call.verb != SEND;
    return call.count * type_bytes(call.type) * parts;
}

static Status agree(Communicator *communicator, Call call) {
    Call theirs[MAX_RANKS], expected = call;
    Traffic traffic[MAX_RANKS] = {0};
    if (is_pairwise(call)) {
        expected.verb = call.verb == SEND ? RECEIVE : SEND;
        expected.other = communicator->rank;
    }
    for (int rank = 0; rank < communicator->size; rank++) {
        theirs[rank] = expected;
        if (takes_part(communicator, call, rank)) {
            traffic[rank] = (Traffic){(const char *)&call, (char *)&theirs[rank], sizeof call, sizeof call};
        }
    }
    TRY(exchange(communicator, traffic));
    for (int rank = 0; rank < communicator->size; rank++) {
        if (memcmp(&theirs[rank], &expected, sizeof expected)) {
            return violation(RANKS_DISAGREE, "ranks %d and %d made calls that do not match", communicator->rank, rank);
        }
    }
    return OK;
}

static Status gather(Communicator *communicator, Call call, char *sources) {
    size_t bytes = source_bytes(communicator, call);
    Traffic traffic[MAX_RANKS] = {0};
    for (int rank = 0; rank < communicator->size; rank++) {
        if (!takes_part(communicator, call, rank)) continue;
        traffic[rank] = (Traffic){sources + bytes * (size_t)communicator->rank, sources + bytes * (size_t)rank,
                                  contributes(communicator, call, communicator->rank) ? bytes : 0,
                                  contributes(communicator, call, rank) ? bytes : 0};
    }
    return exchange(communicator, traffic);
}

static const char *result_of(const Communicator *communicator, Call call, char *sources) {
    size_t bytes = source_bytes(communicator, call);
    if (call.verb == ALL_GATHER) return sources;
    if (call.verb != ALL_REDUCE && call.verb != REDUCE_SCATTER) return sources + bytes * (size_t)call.other;
    char *part = sources + (call.verb == ALL_REDUCE ? 0 : target_bytes(communicator, call) * (size_t)communicator->rank);
    for (int rank = 1; rank < communicator->size; rank++) {
        reduce(part, part + bytes * (size_t)rank, call.count, call.type, call.reduction);
    }
    if (call.reduction == AVERAGE) divide(part, call.count, call.type, communicator->size);
    return part;
}

static Status perform(const Operation *operation, Communicator *communicator, char *sources) {
    Call call = operation->call;
    size_t bytes = source_bytes(communicator, call);
    TRY(communicator->error);
    TRY(agree(communicator, call));
    if (contributes(communicator, call, communicator->rank)) {
        TRY(task_read(&operation->task, sources + bytes * (size_t)communicator->rank, operation->source, bytes));
    }
    TRY(gather(communicator, call, sources));
    const char *result = result_of(communicator, call, sources);
    return task_write(&operation->task, operation->target, result, target_bytes(communicator, call));
}

/* A failure between ranks is the communicator's alone: the stream hears nothing of it. */
static Status run(Task *task) {
    Operation *operation = (Operation *)task;
    Communicator *communicator = object_peek(operation->communicator, COMMUNICATOR);
    if (!communicator) return OK;
    communicator->references++;
    char *sources = malloc(source_bytes(communicator, operation->call) * (size_t)communicator->size + 1);
    Status status = sources ? perform(operation, communicator, sources) : NO_HOST_MEMORY;
    free(sources);
    if (status && status != ILLEGAL_ACCESS) {
        communicator->error = status;
        status = OK;
        if (communicator->traits & HANGS) await_release(communicator);
    }
    communicator_let_go(communicator);
    return status;
}

static int sequence_of(const Communicator *communicator, Call call) {
    if (!is_pairwise(call)) return 0;
    return call.verb == SEND ? communicator->rank * MAX_RANKS + call.other : call.other * MAX_RANKS + communicator->rank;
}

/* The transfers of a group do not wait for each other. Running them in an order that all ranks share has that effect. */
static void submit_requests(Communicator *communicator) {
    Request *requests = communicator->requests;
    for (int left = communicator->request_count; left; left--) {
        int first = 0;
        for (int i = 1; i < left; i++) {
            if (sequence_of(communicator, requests[i].call) < sequence_of(communicator, requests[first].call)) first = i;
        }
        Request request = requests[first];
        memmove(&requests[first], &requests[first + 1], (size_t)(left - first - 1) * sizeof request);
        Operation operation = {{.run = run, .after = communicator->last, .blocks = true},
                               communicator->object.handle,
                               request.call,
                               request.source,
                               request.target};
        communicator->last = stream_submit(request.stream, &operation.task, sizeof operation);
    }
}

static Status connect_and_submit(Communicator *communicator, bool wait) {
    uint64_t peers = 0;
    for (int i = 0; i < communicator->request_count; i++) {
        for (int rank = 0; rank < communicator->size; rank++) {
            peers |= (uint64_t)takes_part(communicator, communicator->requests[i].call, rank) << rank;
        }
    }
    communicator->references++;
    Status status = connect_to(communicator, peers, wait);
    if (!status) submit_requests(communicator);
    if (status != NOT_READY) communicator->request_count = 0;
    communicator_let_go(communicator);
    return status;
}

/* A real library has a thread for this. Here nothing moves unless the caller asks, so one that does not ask is caught. */
Status group_progress(Communicator *communicator) {
    if (communicator->joining) return NOT_READY;
    TRY(communicator->error);
    if (!(communicator->traits & NON_BLOCKING)) return OK;
    if (communicator->leaving) return part_from_peers(communicator, false);
    return communicator->request_count && !communicator->grouping ? connect_and_submit(communicator, false) : OK;
}

static Status start_requests(Communicator *communicator) {
    return communicator->traits & NON_BLOCKING ? NOT_READY : connect_and_submit(communicator, true);
}

void group_begin_calls(void) {
    grouping = true;
    grouped = 0;
}

Status group_end_calls(void) {
    if (!grouping) return violation(BAD_VALUE, "no group of calls was started");
    grouping = false;
    Communicator *communicator = object_peek(grouped, COMMUNICATOR);
    if (!communicator) return OK;
    communicator->grouping = false;
    return start_requests(communicator);
}

Status group_queue(int device, Stream *stream, Handle handle, Call call, Address source, Address target) {
    Communicator *communicator;
    TRY(object_find(handle, COMMUNICATOR, device, &communicator));
    REQUIRE(call.type != NO_TYPE && call.other >= 0 && call.other < communicator->size && call.count <= UINT64_C(1) << 48);
    REQUIRE(!is_pairwise(call) || call.other != communicator->rank);
    if (contributes(communicator, call, communicator->rank)) {
        TRY(range_check(device, source, source_bytes(communicator, call), false));
    }
    TRY(range_check(device, target, target_bytes(communicator, call), true));
    if (communicator->joining || communicator->leaving || (communicator->request_count && !communicator->grouping)) {
        return violation(BAD_VALUE, "the communicator's last call is still in progress");
    }
    REQUIRE(communicator->request_count < MAX_REQUESTS && (!grouping || !grouped || grouped == handle));
    communicator->requests[communicator->request_count++] = (Request){stream, call, source, target};
    communicator->grouping = grouping;
    grouped = handle;
    return grouping ? OK : start_requests(communicator);
}
