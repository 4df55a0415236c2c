/* Events: a mark in a stream, and the time at which the stream reached it. */
#include "internal.h"

typedef struct {
    Task task;
    Handle event;
} Record;

Handle event_create(int device, unsigned flags, bool timed) {
    Event *event = object_new(sizeof *event, EVENT, device);
    event->flags = flags;
    event->timed = timed;
    return event->object.handle;
}

Status event_destroy(int device, Handle handle) {
    Object *event;
    TRY(object_find(handle, EVENT, device, &event));
    object_delete(event);
    return OK;
}

static Status stamp(Task *task) {
    Event *event = object_peek(((Record *)task)->event, EVENT);
    if (event && event->mark.stream == task->place.stream && event->mark.position == task->place.position) {
        event->nanos = now_nanos();
    }
    return OK;
}

Status event_record(int device, Handle handle, Stream *stream) {
    Event *event;
    TRY(object_find(handle, EVENT, device, &event));
    Record record = {{.run = stamp}, handle};
    event->captured_in = capture_of(stream) ? capture_add(capture_of(stream), NULL, 0) : 0;
    event->mark = event->captured_in ? (Mark){NULL, 0} : stream_submit(stream, &record.task, sizeof record);
    return OK;
}

Status event_hold_back(Handle handle, Stream *stream) {
    Event *event;
    TRY(object_find(handle, EVENT, ANY_DEVICE, &event));
    Graph *captured_in = object_peek(event->captured_in, GRAPH);
    if (captured_in != capture_of(stream)) {
        /* A real driver would let the waiting stream join the event's capture, which is not modelled. */
        TRY(capture_forbids(captured_in, "a wait by another stream"));
        TRY(capture_forbids(capture_of(stream), "a wait for an event from outside"));
    }
    if (!mark_reached(event->mark)) stream_submit(stream, &(Task){.after = event->mark}, sizeof(Task));
    return OK;
}

Status event_query(Handle handle) {
    Event *event;
    TRY(capture_permits_call());
    TRY(object_find(handle, EVENT, ANY_DEVICE, &event));
    TRY(device_usable(event->object.device));
    TRY(capture_forbids(object_peek(event->captured_in, GRAPH), "a query of its event"));
    Mark mark = event->mark;
    if (traits.callers_poll_events) mark_polled(mark);
    return mark_status(mark);
}

Status event_synchronize(Handle handle) {
    Event *event;
    TRY(object_find(handle, EVENT, ANY_DEVICE, &event));
    TRY(device_usable(event->object.device));
    TRY(capture_forbids(object_peek(event->captured_in, GRAPH), "a wait for its event"));
    TRY(capture_permits_unsafe_call());
    return mark_await(event->mark);
}

Status event_elapsed(Handle start_handle, Handle end_handle, float *milliseconds) {
    Event *start, *end;
    REQUIRE(milliseconds);
    TRY(object_find(start_handle, EVENT, ANY_DEVICE, &start));
    TRY(object_find(end_handle, EVENT, start->object.device, &end));
    if (!start->timed || !end->timed) return NOT_TIMED;
    if (!start->mark.stream || !end->mark.stream) return NOT_RECORDED;
    TRY(mark_status(start->mark));
    TRY(mark_status(end->mark));
    *milliseconds = (float)((double)(end->nanos - start->nanos) / 1e6);
    return OK;
}
