/* CNRT's capture. A graph is a task topology, and an executable is its entity. */
#include "bang_double.h"

enum { THREAD_LOCAL_MODE = 1 };

int cnrtQueueBeginCapture(Handle handle, int mode) {
    ENTER_QUEUE(handle);
    return mode == THREAD_LOCAL_MODE ? BANG_UNSUPPORTED : bang_code(capture_begin(device, queue, mode));
}

int cnrtQueueEndCapture(Handle handle, Handle *topology) {
    ENTER_QUEUE(handle);
    return bang_code(capture_end(queue, topology));
}

int cnrtThreadExchangeQueueCaptureMode(int *mode) {
    ENTER;
    return bang_code(capture_exchange_mode(mode));
}

int cnrtTaskTopoInstantiate(Handle *entity, Handle topology, Handle *faulty_node, char *log, size_t log_bytes) {
    ENTER_BOUND;
    EXPECT(!faulty_node && !log == !log_bytes);
    return bang_code(graph_instantiate(device, topology, entity));
}

int cnrtTaskTopoEntityInvoke(Handle entity, Handle handle) {
    ENTER_QUEUE(handle);
    return bang_code(graph_launch(device, entity, EXECUTABLE, queue));
}

int cnrtTaskTopoEntityDestroy(Handle entity) {
    ENTER_BOUND;
    return bang_code(graph_destroy(device, entity, EXECUTABLE));
}

int cnrtTaskTopoDestroy(Handle topology) {
    ENTER_BOUND;
    return bang_code(graph_destroy(device, topology, GRAPH));
}
