/*
 * A stand-in for libhsa-runtime64, the layer between AMD's HIP runtime and the GPU. It poses as one CPU and two gfx942
 * devices, so that AMD's unmodified libamdhip64 6.3 runs above it. Argument checks, streams, events, code objects and
 * error codes are then AMD's own.
 *
 * Memory is the host's, and each queue is a thread. No GPU code runs: kernels.c imitates a few kernels by name.
 */
#pragma once

#include <hsa/amd_hsa_signal.h>
#include <hsa/hsa.h>
#include <hsa/hsa_ext_amd.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

/* The signatures are HSA's, and much of what they pass means nothing to a CPU. */
#pragma GCC diagnostic ignored "-Wunused-parameter"

#define OK HSA_STATUS_SUCCESS

/* Answers one of the get_info calls, whose result is named `value`. */
#define ANSWER(type, ...) (memcpy(value, &(type){__VA_ARGS__}, sizeof(type)), OK)

/* Holds a mutex until the end of the block. */
#define HOLD(mutex) \
    __attribute__((cleanup(release_mutex))) pthread_mutex_t *held = (pthread_mutex_lock(&(mutex)), &(mutex))

static inline void release_mutex(pthread_mutex_t **mutex) {
    pthread_mutex_unlock(*mutex);
}

/* The agents' handles. */
enum { CPU = 1, FIRST_GPU, LAST_GPU, AGENT_LIMIT };

enum { NANOS_PER_SECOND = 1000000000 };

/* Work starts this late, so that a missing wait gives wrong bytes. */
enum { LAG_MICROSECONDS = 200 };

/* signals.c */
void *new_zeroed(size_t bytes);
void start_thread(void *(*run)(void *), void *argument);
uint64_t now_nanos(void);
void await_zero(hsa_signal_t signal);
void await_masked(hsa_signal_t signal, int64_t mask, hsa_signal_condition_t condition, int64_t operand);
void complete(hsa_signal_t signal, uint64_t start_nanos);

/* memory.c. Every allocation is a file in memory, so that it can be mapped again, also by another process. */
typedef struct {
    int file;
    uint64_t agent;
    size_t bytes;
} Backing;

bool backing_create(hsa_amd_memory_pool_t pool, size_t bytes, Backing *backing);
void backing_destroy(Backing backing);
uint64_t free_bytes(uint64_t agent);

/* kernels.c. Returns the status with which the queue fails, or OK. */
hsa_status_t run_kernel(const hsa_kernel_dispatch_packet_t *packet);
