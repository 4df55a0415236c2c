/* CNRT's queues and notifiers. */
#include "bang_double.h"

enum { LEAST_PRIORITY = 7, GREATEST_PRIORITY = 0 };
enum { NO_SOFTWARE_TIMING = 2, NO_TIMING = 4, INTERPROCESS = 8 };

int cnrtDeviceGetQueuePriorityRange(int *least, int *greatest) {
    ENTER_BOUND;
    EXPECT(least && greatest);
    *least = LEAST_PRIORITY;
    *greatest = GREATEST_PRIORITY;
    return 0;
}

int cnrtQueueCreate(Handle *queue) {
    ENTER_BOUND;
    EXPECT(queue);
    *queue = stream_create(device, 4, false);
    return 0;
}

int cnrtQueueCreateWithPriority(Handle *queue, unsigned flags, int priority) {
    ENTER_BOUND;
    EXPECT(queue && flags == 0);
    if (priority > LEAST_PRIORITY) priority = LEAST_PRIORITY;
    if (priority < GREATEST_PRIORITY) priority = GREATEST_PRIORITY;
    *queue = stream_create(device, priority, false);
    return 0;
}

int cnrtQueueGetPriority(Handle handle, int *priority) {
    ENTER_QUEUE(handle);
    EXPECT(priority);
    *priority = stream_priority(queue);
    return 0;
}

int cnrtQueueDestroy(Handle handle) {
    ENTER_BOUND;
    return bang_code(stream_destroy(device, handle));
}

int cnrtQueueSync(Handle handle) {
    ENTER_QUEUE(handle);
    return bang_code(stream_synchronize(queue));
}

int cnrtQueueQuery(Handle handle) {
    ENTER_QUEUE(handle);
    return bang_code(stream_query(queue));
}

int cnrtQueueWaitNotifier(Handle notifier, Handle handle, unsigned flags) {
    ENTER_QUEUE(handle);
    Event *event;
    EXPECT(flags == 0);
    CHECK(object_find(notifier, EVENT, setting("peers", 1) ? ANY_DEVICE : device, &event));
    return bang_code(event_hold_back(notifier, queue));
}

int cnrtInvokeHostFunc(Handle handle, void (*function)(void *), void *data) {
    ENTER_QUEUE(handle);
    return bang_code(stream_call(queue, function, data));
}

int cnrtNotifierCreate(Handle *notifier) {
    ENTER_BOUND;
    EXPECT(notifier);
    *notifier = event_create(device, 0, true);
    return 0;
}

int cnrtNotifierCreateWithFlags(Handle *notifier, unsigned flags) {
    ENTER_BOUND;
    EXPECT(notifier && !(flags & ~(NO_SOFTWARE_TIMING | NO_TIMING | INTERPROCESS)));
    /* The header of 6.0 lacks these two, and that of 6.14 has them. */
    EXPECT(!(flags & (NO_TIMING | INTERPROCESS)) || setting("version", 61401) >= 61400);
    EXPECT(!(flags & INTERPROCESS) || flags & NO_TIMING);
    *notifier = event_create(device, flags, !(flags & NO_TIMING));
    return 0;
}

int cnrtNotifierDestroy(Handle notifier) {
    ENTER_BOUND;
    return bang_code(event_destroy(device, notifier));
}

int cnrtPlaceNotifier(Handle notifier, Handle handle) {
    ENTER_QUEUE(handle);
    return bang_code(event_record(device, notifier, queue));
}

int cnrtQueryNotifier(Handle notifier) {
    ENTER_BOUND;
    return bang_code(event_query(notifier));
}

int cnrtWaitNotifier(Handle notifier) {
    ENTER_BOUND;
    return bang_code(event_synchronize(notifier));
}

int cnrtNotifierElapsedTime(Handle start, Handle end, float *milliseconds) {
    ENTER_BOUND;
    Event *first, *second;
    CHECK(object_find(start, EVENT, device, &first));
    CHECK(object_find(end, EVENT, device, &second));
    EXPECT(!((first->flags | second->flags) & NO_SOFTWARE_TIMING));
    return bang_code(event_elapsed(start, end, milliseconds));
}

int cnrtNotifierDuration(Handle start, Handle end, float *microseconds) {
    ENTER_BOUND;
    CHECK(event_elapsed(start, end, microseconds));
    Event *first = object_peek(start, EVENT), *second = object_peek(end, EVENT);
    EXPECT(first->mark.stream == second->mark.stream);
    *microseconds *= 1000;
    return 0;
}
