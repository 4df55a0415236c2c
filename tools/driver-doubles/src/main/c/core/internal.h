/* What the core's files share with each other, and no vendor's file needs. */
#pragma once

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core.h"

extern pthread_mutex_t core_mutex;
extern Traits traits;

void *must(void *allocated);
const char *call_rename(const char *name);
int64_t now_nanos(void);
uint64_t next_tick(void);

typedef struct {
    int references;
    bool open, open_for_good, paused;
    Handle primary_context;
    Stream *default_stream;
    size_t used_bytes;
    unsigned peers;
    Status fault;
} Device;

extern Device devices[MAX_DEVICES];

Object *object_next(size_t *cursor);
void objects_abandon(int device, bool leaked);

bool mark_reached(Mark mark);
Status mark_status(Mark mark);
void device_drain(int device);
void streams_stop(void);

typedef struct Graph Graph;

Graph *capture_of(const Stream *stream);
/* Keeps the task, if there is one, and returns the graph's handle. */
Handle capture_add(Graph *graph, const Task *task, size_t bytes);
/* These two invalidate what is being captured, and fail if anything is. */
Status capture_forbids(Graph *graph, const char *what);
Status capture_forbids_on(int device, const char *what);
/* For calls that the capture modes govern. The second also heeds the setting foreign_capture. */
Status capture_permits_unsafe_call(void);
Status capture_permits_call(void);
Status graph_replace(int device, Handle executable, Handle node, const Task *task, size_t bytes);

/* Physical memory. It outlives its last region while a copy is using it. */
typedef struct {
    int references;
    char *host;
    size_t bytes;
    int64_t file_offset; /* Negative unless it is part of this process's memory file. */
    bool unmap;
} Backing;

typedef enum { ALLOCATED, IMPORTED, MAPPED_PAGE, ALIAS, MANAGED, PINNED, HOST_REGISTERED } Origin;

/* A range of addresses that copies and kernels may use. */
typedef struct Region {
    Object object;
    Origin origin;
    Address base;
    size_t bytes;
    Backing *backing;
    char *data; /* Where its first byte really is. */
    uint64_t made_at;
    size_t charged_bytes;
    unsigned readers, writers; /* A bit for each device; host memory needs them for kernels only. */
    void *fence;               /* Addresses that are reserved so that the host faults on them. */
    size_t fence_bytes;
    int ticket; /* The file behind its IPC key, or negative. */
    uint64_t key;
    Handle related; /* A mapping's page, or host memory's alias. */
} Region;

Backing *backing_on_device(size_t bytes);
Backing *backing_over(char *host, size_t bytes, bool unmap);
void backing_release(Backing *backing);
int memory_file(void);
void *fence_reserve(size_t bytes);
Region *region_new(int device, Origin origin, Address base, size_t bytes, Backing *backing);
Region *region_fenced(int device, Origin origin, size_t bytes, Backing *backing);
Region *region_at(Address address);
Region *region_starting(Address address, Origin origin);
bool regions_overlap(Address address, size_t bytes);
bool region_is_host(const Region *region);
void regions_stop(void);
void ipc_withdraw(Region *region);

Status task_visit(const Task *task, Address address, size_t bytes, void (*visit)(char *, size_t, void *), void *data);

bool kernel_is_builtin(const Kernel *kernel);
