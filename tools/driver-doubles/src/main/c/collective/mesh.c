/* The sockets between ranks. Their names are abstract, so they are local to the machine and leave no file. */
#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "collective.h"

enum { RETRY_MILLIS = 5 };

static Communicator *communicators;

void group_new_id(void *id, size_t bytes) {
    uint64_t token;
    if (getrandom(&token, sizeof token, 0) != sizeof token) abort();
    ipc_pack(token, id, bytes);
}

/* Ranks that disagree on the size never meet. */
static struct sockaddr_un name_of(uint64_t token, int size, int rank) {
    struct sockaddr_un name = {.sun_family = AF_UNIX};
    snprintf(name.sun_path + 1, sizeof name.sun_path - 1, "accelport-double-%" PRIx64 "-%d-%d", token, size, rank);
    return name;
}

static bool is_given_up(const Communicator *communicator, int millis) {
    return poll(&(struct pollfd){communicator->given_up, POLLIN, 0}, 1, millis) > 0;
}

/* Tells whether the socket has the event within the time, and before the communicator is released. */
static bool await_event(const Communicator *communicator, int line, short event, int millis) {
    struct pollfd waits[] = {{line, event, 0}, {communicator->given_up, POLLIN, 0}};
    while (poll(waits, 2, millis) < 0 && errno == EINTR) {}
    return waits[0].revents && !waits[1].revents;
}

static int dial(const Communicator *communicator, struct sockaddr_un name, int millis) {
    int rank = communicator->rank;
    for (; millis > 0; millis -= RETRY_MILLIS) {
        int line = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
        if (!connect(line, (struct sockaddr *)&name, sizeof name) &&
            send(line, &rank, sizeof rank, MSG_NOSIGNAL) == sizeof rank) {
            return line;
        }
        close(line);
        if (is_given_up(communicator, RETRY_MILLIS)) break;
    }
    return -1;
}

static Status answer(Communicator *communicator, int listener, int millis) {
    int rank;
    int line = await_event(communicator, listener, POLLIN, millis) ? accept4(listener, NULL, NULL, SOCK_CLOEXEC) : -1;
    if (line < 0) return JOIN_FAILED;
    if (recv(line, &rank, sizeof rank, MSG_WAITALL) != sizeof rank || rank <= communicator->rank ||
        rank >= communicator->size || communicator->sockets[rank] >= 0) {
        close(line);
        return JOIN_FAILED;
    }
    communicator->sockets[rank] = line;
    return OK;
}

/* Each rank dials the lower ones and answers the higher ones. */
static Status meet(Communicator *communicator, uint64_t token, int millis) {
    int size = communicator->size, rank = communicator->rank;
    struct sockaddr_un name = name_of(token, size, rank);
    int listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    Status status = bind(listener, (struct sockaddr *)&name, sizeof name) || listen(listener, MAX_RANKS) ? JOIN_FAILED : OK;
    for (int lower = 0; lower < rank && !status; lower++) {
        communicator->sockets[lower] = dial(communicator, name_of(token, size, lower), millis);
        if (communicator->sockets[lower] < 0) status = JOIN_FAILED;
    }
    for (int higher = rank + 1; higher < size && !status; higher++) status = answer(communicator, listener, millis);
    close(listener);
    return status;
}

void communicator_let_go(Communicator *communicator) {
    if (--communicator->references) return;
    for (int rank = 0; rank < communicator->size; rank++) {
        if (communicator->sockets[rank] >= 0) close(communicator->sockets[rank]);
    }
    close(communicator->given_up);
    free(communicator);
}

static void dispose(Object *object) {
    Communicator *communicator = (Communicator *)object, **link = &communicators;
    while (*link != communicator) link = &(*link)->next;
    *link = communicator->next;
    eventfd_write(communicator->given_up, 1);
    if (communicator->has_joiner) {
        core_unlock(NULL);
        pthread_join(communicator->joiner, NULL);
        core_lock();
    }
    communicator_let_go(communicator);
}

/* Its queued work would otherwise run code that is no longer there. */
__attribute__((destructor)) static void unloaded(void) {
    LOCKED;
    while (communicators) {
        Mark last = communicators->last;
        object_abandon(&communicators->object);
        mark_await_for(last, 1000);
    }
}

static Status meet_unlocked(Communicator *communicator) {
    int millis = (int)setting("join_millis", 60000);
    /* With another token it meets nobody. */
    uint64_t token = communicator->token + (uint64_t)setting("absent_rank", 0);
    core_unlock(NULL);
    Status status = meet(communicator, token, millis);
    core_lock();
    return status;
}

static void *join_in_background(void *argument) {
    Communicator *communicator = argument;
    LOCKED;
    communicator->error = meet_unlocked(communicator);
    communicator->joining = false;
    return NULL;
}

Status group_join(int device, const void *id, size_t bytes, int size, int rank, unsigned traits, Handle *handle) {
    uint64_t token;
    REQUIRE(id && handle && size <= MAX_RANKS && rank >= 0 && rank < size);
    TRY(ipc_unpack(id, bytes, &token));
    Communicator *communicator = malloc(sizeof *communicator);
    if (!communicator) return NO_HOST_MEMORY;
    *communicator = (Communicator){.references = 1, .size = size, .rank = rank, .traits = traits, .token = token};
    communicator->given_up = eventfd(0, EFD_CLOEXEC);
    for (int other = 0; other < size; other++) communicator->sockets[other] = -1;
    Status status;
    if (traits & NON_BLOCKING) {
        communicator->has_joiner = communicator->joining = true;
        status = pthread_create(&communicator->joiner, NULL, join_in_background, communicator) ? NO_HOST_MEMORY : OK;
    } else {
        status = meet_unlocked(communicator);
    }
    if (status) {
        communicator_let_go(communicator);
        return status;
    }
    object_adopt(&communicator->object, COMMUNICATOR, device);
    communicator->object.dispose = dispose;
    communicator->next = communicators;
    communicators = communicator;
    *handle = communicator->object.handle;
    return communicator->joining ? NOT_READY : OK;
}

/* Waits on the host for a peer, unless it is told not to. The caller holds a reference. */
static Status await_peer(Communicator *communicator, int peer, short event, bool wait) {
    int line = communicator->sockets[peer], millis = (int)setting("join_millis", 60000);
    if (await_event(communicator, line, event, 0)) return OK;
    tally("waits for a peer");
    if (!wait) return NOT_READY;
    communicator->blocked_calls++;
    core_unlock(NULL);
    bool came = await_event(communicator, line, event, millis);
    core_lock();
    communicator->blocked_calls--;
    return came ? OK : CONNECT_FAILED;
}

/* The libraries connect two ranks when each has made its first call with the other. A dead rank is found out later. */
Status connect_to(Communicator *communicator, uint64_t peers, bool wait) {
    char greeting = 0;
    for (int peer = 0; peer < communicator->size; peer++) {
        if ((peers & ~communicator->greeted) >> peer & 1) send(communicator->sockets[peer], &greeting, 1, MSG_NOSIGNAL);
    }
    communicator->greeted |= peers;
    for (int peer = 0; peer < communicator->size; peer++) {
        if (!((peers & ~communicator->connected) >> peer & 1)) continue;
        TRY(await_peer(communicator, peer, POLLIN, wait));
        recv(communicator->sockets[peer], &greeting, 1, MSG_DONTWAIT);
        communicator->connected |= UINT64_C(1) << peer;
    }
    return OK;
}

Status part_from_peers(Communicator *communicator, bool wait) {
    if (!setting("leaving_waits", 0)) return OK;
    for (int peer = 0; peer < communicator->size; peer++) {
        if (peer != communicator->rank) shutdown(communicator->sockets[peer], SHUT_WR);
    }
    for (int peer = 0; peer < communicator->size; peer++) {
        if (peer != communicator->rank) TRY(await_peer(communicator, peer, POLLRDHUP, wait));
    }
    return OK;
}

Status group_finalize(Handle handle) {
    Communicator *communicator;
    TRY(object_find(handle, COMMUNICATOR, ANY_DEVICE, &communicator));
    REQUIRE(!communicator->joining && !communicator->request_count && !communicator->leaving);
    communicator->leaving = true;
    return communicator->traits & NON_BLOCKING ? NOT_READY : OK;
}

Status group_release(Handle handle, bool wait) {
    Communicator *communicator;
    while (setting("releases_stall", 0)) {
        core_unlock(NULL);
        poll(NULL, 0, RETRY_MILLIS);
        core_lock();
    }
    TRY(object_find(handle, COMMUNICATOR, ANY_DEVICE, &communicator));
    if (communicator->blocked_calls && (wait || !(communicator->traits & ABORTS_CALLS))) {
        return violation(BAD_VALUE, "another thread's call is still using the communicator");
    }
    if (wait) {
        if (communicator->joining || communicator->request_count) return violation(BAD_VALUE, "a call is in progress");
        communicator->references++;
        mark_await(communicator->last);
        part_from_peers(communicator, true);
        communicator_let_go(communicator);
    }
    TRY(object_find(handle, COMMUNICATOR, ANY_DEVICE, &communicator));
    object_delete(&communicator->object);
    return OK;
}

static bool is_fatal(ssize_t result) {
    return result == 0 || (result < 0 && errno != EAGAIN && errno != EINTR);
}

static Status move_bytes(int line, Traffic *traffic) {
    if (traffic->in_bytes) {
        ssize_t got = recv(line, traffic->in, traffic->in_bytes, MSG_DONTWAIT);
        if (is_fatal(got)) return RANK_GONE;
        if (got > 0) traffic->in += got, traffic->in_bytes -= (size_t)got;
    }
    if (traffic->out_bytes) {
        ssize_t sent = send(line, traffic->out, traffic->out_bytes, MSG_DONTWAIT | MSG_NOSIGNAL);
        if (is_fatal(sent)) return RANK_GONE;
        if (sent > 0) traffic->out += sent, traffic->out_bytes -= (size_t)sent;
    }
    return OK;
}

static Status move_all(Communicator *communicator, Traffic *traffic) {
    for (;;) {
        struct pollfd waits[MAX_RANKS + 1] = {{communicator->given_up, POLLIN, 0}};
        nfds_t count = 1;
        for (int rank = 0; rank < communicator->size; rank++) {
            TRY(move_bytes(communicator->sockets[rank], &traffic[rank]));
            short events = (short)((traffic[rank].in_bytes ? POLLIN : 0) | (traffic[rank].out_bytes ? POLLOUT : 0));
            if (events) waits[count++] = (struct pollfd){communicator->sockets[rank], events, 0};
        }
        if (count == 1) return OK;
        if (poll(waits, count, -1) > 0 && waits[0].revents) return RANK_GONE;
    }
}

Status exchange(Communicator *communicator, Traffic *traffic) {
    core_unlock(NULL);
    Status status = move_all(communicator, traffic);
    core_lock();
    return status;
}

void await_release(Communicator *communicator) {
    core_unlock(NULL);
    while (poll(&(struct pollfd){communicator->given_up, POLLIN, 0}, 1, -1) < 0 && errno == EINTR) {}
    core_lock();
}
