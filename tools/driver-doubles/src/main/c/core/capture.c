/*
 * Stream capture and graphs. A capturing stream keeps its tasks in a graph, and launching an executable queues copies of
 * them. A call that a real driver forbids during a capture invalidates that capture, and is also logged as a violation.
 */
#include "internal.h"

enum { GLOBAL = 0, THREAD_LOCAL = 1, RELAXED = 2 };

typedef struct {
    Handle handle; /* The same in a graph and in its executables. */
    Task *task;
    size_t bytes;
} Node;

struct Graph {
    Object object;
    Node *nodes;
    size_t count;
    Handle source; /* An executable's graph. */
    Stream *capturing;
    pthread_t thread;
    int mode;
    bool invalidated;
    Graph *next_capture;
};

static __thread int thread_mode = GLOBAL;
static Graph *captures;

Status capture_exchange_mode(int *mode) {
    REQUIRE(mode && *mode >= GLOBAL && *mode <= RELAXED);
    int before = thread_mode;
    thread_mode = *mode;
    *mode = before;
    return OK;
}

Graph *capture_of(const Stream *stream) {
    Graph *graph = captures;
    while (graph && graph->capturing != stream) graph = graph->next_capture;
    return graph;
}

Status capture_forbids(Graph *graph, const char *what) {
    if (!graph || !graph->capturing) return OK;
    graph->invalidated = true;
    return violation(CAPTURE_FORBIDS, "%s invalidates a capture", what);
}

Status capture_forbids_on(int device, const char *what) {
    Status status = OK;
    for (Graph *graph = captures; graph; graph = graph->next_capture) {
        if (graph->object.device == device) status = capture_forbids(graph, what);
    }
    return status;
}

Status capture_permits_unsafe_call(void) {
    for (Graph *graph = captures; graph && thread_mode != RELAXED; graph = graph->next_capture) {
        bool own = pthread_equal(graph->thread, pthread_self());
        if (own ? graph->mode != RELAXED : graph->mode == GLOBAL && thread_mode == GLOBAL) {
            return capture_forbids(graph, "an unsafe call outside relaxed mode");
        }
    }
    return OK;
}

Status capture_permits_call(void) {
    if (thread_mode != GLOBAL || !setting("foreign_capture", 0)) return capture_permits_unsafe_call();
    return violation(NOT_PERMITTED, "the call ends another library's capture");
}

static void stop_capturing(Graph *graph) {
    for (Graph **link = &captures; *link; link = &(*link)->next_capture) {
        if (*link != graph) continue;
        *link = graph->next_capture;
        break;
    }
    graph->capturing = NULL;
}

static void dispose(Object *object) {
    Graph *graph = (Graph *)object;
    stop_capturing(graph);
    for (size_t i = 0; i < graph->count; i++) free(graph->nodes[i].task);
    free(graph->nodes);
    free(graph);
}

static Graph *graph_new(Kind kind, int device) {
    Graph *graph = object_new(sizeof *graph, kind, device);
    graph->object.dispose = dispose;
    return graph;
}

static Node node_of(Handle handle, const Task *task, size_t bytes) {
    return (Node){handle, memcpy(must(malloc(bytes)), task, bytes), bytes};
}

static void add(Graph *graph, Node node) {
    graph->nodes = must(realloc(graph->nodes, (graph->count + 1) * sizeof node));
    graph->nodes[graph->count++] = node;
}

Handle capture_add(Graph *graph, const Task *task, size_t bytes) {
    static Handle last_node = UINT64_C(1) << 40;
    if (task) add(graph, node_of(++last_node, task, bytes));
    return graph->object.handle;
}

Status capture_begin(int device, Stream *stream, int mode) {
    REQUIRE(mode >= GLOBAL && mode <= RELAXED);
    if (stream == devices[device].default_stream || capture_of(stream)) {
        return violation(CAPTURE_FORBIDS, "the stream is the default one, or is capturing already");
    }
    Graph *graph = graph_new(GRAPH, device);
    graph->capturing = stream;
    graph->thread = pthread_self();
    graph->mode = mode;
    graph->next_capture = captures;
    captures = graph;
    return OK;
}

Status capture_end(Stream *stream, Handle *handle) {
    Graph *graph = capture_of(stream);
    REQUIRE(handle);
    if (!graph) return violation(BAD_VALUE, "the stream is not capturing");
    if (graph->mode != RELAXED && !pthread_equal(graph->thread, pthread_self())) {
        return violation(CAPTURE_FORBIDS, "another thread began the capture");
    }
    stop_capturing(graph);
    *handle = graph->invalidated ? 0 : graph->object.handle;
    if (*handle) return OK;
    object_delete(&graph->object);
    return CAPTURE_INVALIDATED;
}

int capture_status(Stream *stream, const Handle **last_node, size_t *count) {
    Graph *graph = capture_of(stream);
    bool any = graph && !graph->invalidated && graph->count;
    if (last_node) *last_node = any ? &graph->nodes[graph->count - 1].handle : NULL;
    if (count) *count = any;
    return !graph ? 0 : graph->invalidated ? 2 : 1;
}

Status graph_instantiate(int device, Handle handle, Handle *executable) {
    Graph *graph;
    TRY(object_find(handle, GRAPH, device, &graph));
    REQUIRE(executable && !graph->capturing);
    Graph *made = graph_new(EXECUTABLE, device);
    made->source = handle;
    for (Node *node = graph->nodes; node != graph->nodes + graph->count; node++) {
        add(made, node_of(node->handle, node->task, node->bytes));
    }
    *executable = made->object.handle;
    return OK;
}

Status graph_launch(int device, Handle handle, Kind kind, Stream *stream) {
    Graph *graph;
    TRY(object_find(handle, kind, device, &graph));
    TRY(capture_forbids(capture_of(stream), "a graph's launch"));
    for (size_t i = 0; i < graph->count; i++) stream_submit(stream, graph->nodes[i].task, graph->nodes[i].bytes);
    return OK;
}

Status graph_replace(int device, Handle handle, Handle node, const Task *task, size_t bytes) {
    Graph *executable, *source;
    TRY(object_find(handle, EXECUTABLE, device, &executable));
    TRY(object_find(executable->source, GRAPH, device, &source));
    for (Node *old = executable->nodes; old != executable->nodes + executable->count; old++) {
        if (old->handle != node || old->task->run != task->run) continue;
        free(old->task);
        *old = node_of(node, task, bytes);
        return OK;
    }
    return violation(BAD_VALUE, "the node is not a launch of this graph");
}

Status graph_destroy(int device, Handle handle, Kind kind) {
    Object *graph;
    TRY(object_find(handle, kind, device, &graph));
    object_delete(graph);
    return OK;
}
