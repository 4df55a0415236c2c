/* Queues, which are rings of 64-byte packets that one thread each works through, and the copy engines. */
#include <unistd.h>

#include "stand_in.h"

typedef union {
    uint16_t header;
    hsa_kernel_dispatch_packet_t dispatch;
    hsa_barrier_and_packet_t barrier;
    hsa_amd_barrier_value_packet_t value_barrier;
} Packet;

typedef struct {
    hsa_queue_t shared; /* HIP holds a pointer to this part. */
    _Atomic uint64_t read_index, write_index;
    _Atomic bool destroyed;
    void (*on_error)(hsa_status_t, hsa_queue_t *, void *);
    void *error_data;
} Queue;

typedef struct {
    void *target;
    const void *source;
    size_t bytes;
    hsa_signal_t completion;
    uint32_t dependency_count;
    hsa_signal_t dependencies[];
} Copy;

enum { NEVER_RUNG = -1, CLOSING = -2 };

static _Atomic bool kernels_held;

void stand_in_hold_kernels(int held) {
    kernels_held = held;
}

static int type_of(const Packet *packet) {
    return __atomic_load_n(&packet->header, __ATOMIC_ACQUIRE) & 0xff;
}

/* Returns null once the queue is destroyed. HIP rings the doorbell with the index of each packet that it has written. */
static Packet *next_packet(Queue *queue) {
    Packet *packet = (Packet *)queue->shared.base_address + queue->read_index % queue->shared.size;
    for (;;) {
        int64_t rung = hsa_signal_load_relaxed(queue->shared.doorbell_signal);
        if (queue->destroyed) return NULL;
        if (type_of(packet) != HSA_PACKET_TYPE_INVALID) return packet;
        await_masked(queue->shared.doorbell_signal, -1, HSA_SIGNAL_CONDITION_NE, rung);
    }
}

static hsa_status_t process(const Packet *packet) {
    const hsa_amd_barrier_value_packet_t *until = &packet->value_barrier;
    switch (type_of(packet)) {
    case HSA_PACKET_TYPE_KERNEL_DISPATCH:
        do usleep(LAG_MICROSECONDS);
        while (kernels_held);
        return run_kernel(&packet->dispatch);
    case HSA_PACKET_TYPE_BARRIER_AND:
        for (size_t i = 0; i < sizeof packet->barrier.dep_signal / sizeof(hsa_signal_t); i++) {
            await_zero(packet->barrier.dep_signal[i]);
        }
        return OK;
    case HSA_PACKET_TYPE_VENDOR_SPECIFIC: await_masked(until->signal, until->mask, until->cond, until->value); return OK;
    default: return HSA_STATUS_ERROR_INVALID_PACKET_FORMAT;
    }
}

static void *run_queue(void *argument) {
    Queue *queue = argument;
    for (Packet *packet; (packet = next_packet(queue));) {
        uint64_t start = now_nanos();
        hsa_status_t status = process(packet);
        if (status != OK) {
            queue->on_error(status, &queue->shared, queue->error_data);
            break;
        }
        /* Every kind of packet has its completion signal in the same place. */
        hsa_signal_t completion = packet->dispatch.completion_signal;
        packet->header = HSA_PACKET_TYPE_INVALID;
        queue->read_index++;
        complete(completion, start);
    }
    if (queue->destroyed) {
        hsa_signal_destroy(queue->shared.doorbell_signal);
        free(queue->shared.base_address);
        free(queue);
    }
    return NULL;
}

hsa_status_t hsa_queue_create(hsa_agent_t agent, uint32_t size, hsa_queue_type32_t type,
                              void (*on_error)(hsa_status_t, hsa_queue_t *, void *), void *error_data,
                              uint32_t private_bytes, uint32_t group_bytes, hsa_queue_t **out) {
    Packet *ring = new_zeroed(size * sizeof *ring);
    for (uint32_t i = 0; i < size; i++) ring[i].header = HSA_PACKET_TYPE_INVALID;
    Queue *queue = new_zeroed(sizeof *queue);
    queue->shared = (hsa_queue_t){.type = type, .base_address = ring, .size = size};
    queue->on_error = on_error;
    queue->error_data = error_data;
    hsa_signal_create(NEVER_RUNG, 0, NULL, &queue->shared.doorbell_signal);
    start_thread(run_queue, queue);
    *out = &queue->shared;
    return OK;
}

hsa_status_t hsa_queue_destroy(hsa_queue_t *queue) {
    hsa_signal_t doorbell = queue->doorbell_signal;
    ((Queue *)queue)->destroyed = true;
    hsa_signal_store_relaxed(doorbell, CLOSING);
    return OK;
}

uint64_t hsa_queue_load_read_index_relaxed(const hsa_queue_t *queue) {
    return ((Queue *)queue)->read_index;
}

uint64_t hsa_queue_load_read_index_scacquire(const hsa_queue_t *queue) {
    return ((Queue *)queue)->read_index;
}

uint64_t hsa_queue_load_write_index_relaxed(const hsa_queue_t *queue) {
    return ((Queue *)queue)->write_index;
}

uint64_t hsa_queue_add_write_index_screlease(const hsa_queue_t *queue, uint64_t count) {
    return (((Queue *)queue)->write_index += count) - count;
}

hsa_status_t hsa_memory_copy(void *target, const void *source, size_t bytes) {
    memmove(target, source, bytes);
    return OK;
}

static void *run_copy(void *argument) {
    Copy *copy = argument;
    for (uint32_t i = 0; i < copy->dependency_count; i++) await_zero(copy->dependencies[i]);
    usleep(LAG_MICROSECONDS);
    uint64_t start = now_nanos();
    memmove(copy->target, copy->source, copy->bytes);
    complete(copy->completion, start);
    free(copy);
    return NULL;
}

/* Each copy has a thread, since HSA orders copies by their signals alone. */
hsa_status_t hsa_amd_memory_async_copy(void *target, hsa_agent_t to, const void *source, hsa_agent_t from, size_t bytes,
                                       uint32_t count, const hsa_signal_t *dependencies, hsa_signal_t completion) {
    Copy *copy = new_zeroed(sizeof *copy + count * sizeof *dependencies);
    *copy = (Copy){target, source, bytes, completion, count};
    for (uint32_t i = 0; i < count; i++) copy->dependencies[i] = dependencies[i];
    start_thread(run_copy, copy);
    return OK;
}

hsa_status_t hsa_amd_memory_async_copy_on_engine(void *target, hsa_agent_t to, const void *source, hsa_agent_t from,
                                                 size_t bytes, uint32_t count, const hsa_signal_t *dependencies,
                                                 hsa_signal_t completion, hsa_amd_sdma_engine_id_t engine, bool force) {
    return hsa_amd_memory_async_copy(target, to, source, from, bytes, count, dependencies, completion);
}

hsa_status_t hsa_amd_memory_copy_engine_status(hsa_agent_t to, hsa_agent_t from, uint32_t *free_engines) {
    *free_engines = HSA_AMD_SDMA_ENGINE_0 | HSA_AMD_SDMA_ENGINE_1;
    return OK;
}
