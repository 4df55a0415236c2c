/*
 * Communicators, for the fake drivers of NCCL, RCCL, CNCL and HCCL. Ranks may be threads or processes: each pair is joined
 * by a local socket whose name comes from the group's id. As in the core, the lock is held in every call.
 */
#pragma once

#include <pthread.h>

#include "../core/core.h"

enum { MAX_RANKS = 64, MAX_REQUESTS = 4 * MAX_RANKS };

/* More values of Status. */
enum { RANK_GONE = -100, RANKS_DISAGREE = -101, JOIN_FAILED = -102, CONNECT_FAILED = -103 };

typedef enum { NO_TYPE, I8, I16, I32, I64, U8, U16, U32, U64, F16, BF16, F32, F64 } Type;
typedef enum { SUM, PRODUCT, MAXIMUM, MINIMUM, AVERAGE } Reduction;
typedef enum { ALL_REDUCE, BROADCAST, ALL_GATHER, REDUCE_SCATTER, SEND, RECEIVE } Verb;

typedef struct {
    Verb verb;
    Type type;
    Reduction reduction;
    int other; /* The root or the peer. */
    size_t count;
} Call;

/* A call that has been made, and is not on its stream yet. */
typedef struct {
    Stream *stream;
    Call call;
    Address source, target;
} Request;

/* How a library's communicators behave. */
enum {
    HANGS = 1,         /* Failed work stays on its stream until the communicator is released. */
    NON_BLOCKING = 2,  /* A call that would wait answers NOT_READY, and group_progress carries it on. */
    ABORTS_CALLS = 4,  /* An abort from another thread ends a call that blocks. */
};

typedef struct Communicator Communicator;
struct Communicator {
    Object object;
    Communicator *next;
    int references, size, rank;
    int sockets[MAX_RANKS];
    int given_up; /* Readable once it is released. */
    unsigned traits;
    uint64_t token;
    pthread_t joiner;
    bool has_joiner, joining, grouping, leaving;
    int blocked_calls;
    uint64_t greeted, connected; /* A bit for each rank. */
    Request requests[MAX_REQUESTS];
    int request_count;
    Status error;
    Mark last;
};

/* What passes between this rank and one other. */
typedef struct {
    const char *out;
    char *in;
    size_t out_bytes, in_bytes;
} Traffic;

/* mesh.c */
void group_new_id(void *id, size_t bytes);
Status group_join(int device, const void *id, size_t bytes, int size, int rank, unsigned traits, Handle *communicator);
Status group_finalize(Handle communicator);
Status group_release(Handle communicator, bool wait);
Status connect_to(Communicator *communicator, uint64_t peers, bool wait);
Status part_from_peers(Communicator *communicator, bool wait);
void communicator_let_go(Communicator *communicator);
Status exchange(Communicator *communicator, Traffic *traffic);
void await_release(Communicator *communicator);

/* operations.c */
Status group_queue(int device, Stream *stream, Handle communicator, Call call, Address source, Address target);
void group_begin_calls(void);
Status group_end_calls(void);
Status group_progress(Communicator *communicator);

/* reduce.c */
size_t type_bytes(Type type);
void reduce(char *into, const char *other, size_t count, Type type, Reduction reduction);
void divide(char *elements, size_t count, Type type, int divisor);
