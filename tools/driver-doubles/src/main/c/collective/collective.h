/*
 * Communicators, for the doubles of NCCL, RCCL, CNCL and HCCL. Ranks may be threads or processes: each pair is joined
 * by a local socket whose name comes from the group's id. As in the core, the lock is held in every call.
 */
#pragma once

#include "../core/core.h"

enum { MAX_RANKS = 64 };

/* More values of Status. */
enum { RANK_GONE = -100, RANKS_DISAGREE = -101, JOIN_FAILED = -102 };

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

typedef struct Communicator Communicator;
struct Communicator {
    Object object;
    Communicator *next;
    int references, size, rank;
    int sockets[MAX_RANKS];
    int given_up; /* Readable once it is released. */
    bool hangs;   /* Whether failed work stays on its stream until then. */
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
Status group_join(int device, const void *id, size_t bytes, int size, int rank, bool hangs, Handle *communicator);
Status group_release(Handle communicator, bool wait);
void communicator_let_go(Communicator *communicator);
Status exchange(Communicator *communicator, Traffic *traffic);
void await_release(Communicator *communicator);

/* operations.c */
Status group_queue(int device, Stream *stream, Handle communicator, Call call, Address source, Address target);

/* reduce.c */
size_t type_bytes(Type type);
void reduce(char *into, const char *other, size_t count, Type type, Reduction reduction);
void divide(char *elements, size_t count, Type type, int divisor);
