/* AscendCL's streams, events and launches. Queries answer through an output, and disagree on what 0 means. */
#include "acl_double.h"

enum { LEAST_PRIORITY = 7, STREAM_FLAGS = 3, MAX_STREAMS = 512, MAX_ARGUMENT_BYTES = 2048 };
enum { WAITABLE = 0x1, TRACKED = 0x2, TIMED = 0x8, INTERPROCESS = 0x40, REUSABLE = 1 << 30 };

static int create_stream(int device, Handle *stream, uint32_t priority, uint32_t flags) {
    EXPECT(stream && priority <= LEAST_PRIORITY && flags <= STREAM_FLAGS);
    if (streams_live(device) >= MAX_STREAMS) return acl_code(RT_NO_STREAMS);
    *stream = stream_create(device, (int)priority, false);
    return 0;
}

int aclrtCreateStream(Handle *stream) {
    ENTER_BOUND;
    return create_stream(device, stream, 0, 0);
}

int aclrtCreateStreamWithConfig(Handle *stream, uint32_t priority, uint32_t flags) {
    ENTER_BOUND;
    return create_stream(device, stream, priority, flags);
}

int aclrtDeviceGetStreamPriorityRange(int *least, int *greatest) {
    ENTER_BOUND;
    if (least) *least = LEAST_PRIORITY;
    if (greatest) *greatest = 0;
    return 0;
}

int aclrtDestroyStream(Handle handle) {
    ENTER_STREAM(handle);
    if (stream_query(stream) == NOT_READY) violation(0, "the stream has unfinished work");
    return acl_code(stream_destroy(device, handle));
}

int aclrtDestroyStreamForce(Handle handle) {
    ENTER_BOUND;
    return acl_code(stream_destroy(device, handle));
}

static int answer(Status status, int *output, int complete) {
    EXPECT(output);
    if (status != NOT_READY) CHECK(status);
    *output = status ? !complete : complete;
    return 0;
}

int aclrtStreamQuery(Handle handle, int *status) {
    ENTER_STREAM(handle);
    /* The older chips compare the ids of the last queued and the last finished task, and a new stream has neither. */
    bool compares_ids = setting("chip", 0) == CHIP_310P || setting("chip", 0) == CHIP_910A;
    return answer(compares_ids && !stream_has_had_work(stream) ? NOT_READY : stream_query(stream), status, 0);
}

int aclrtSynchronizeStream(Handle handle) {
    ENTER_STREAM(handle);
    return acl_code(stream_synchronize(stream));
}

/* The fake driver has no clock for this: unfinished work outlasts any timeout. */
int aclrtSynchronizeStreamWithTimeout(Handle handle, int milliseconds) {
    ENTER_STREAM(handle);
    EXPECT(milliseconds >= -1);
    Status status = milliseconds == -1 ? stream_synchronize(stream) : stream_query(stream);
    return acl_code(status == NOT_READY ? RT_TIMEOUT : status);
}

int aclrtSetStreamFailureMode(Handle handle, uint64_t mode) {
    ENTER_STREAM(handle);
    EXPECT(mode <= 1);
    stream_stop_on_fault(stream, mode == 1);
    return 0;
}

int aclrtStreamWaitEvent(Handle handle, Handle event) {
    ENTER_STREAM(handle);
    Event *found;
    CHECK(object_find(event, EVENT, device, &found));
    if (!(found->flags & WAITABLE)) return acl_code(violation(BAD_VALUE, "the event was not made for streams to wait on"));
    if (!(found->flags & REUSABLE) && !found->mark.stream) {
        return acl_code(violation(BAD_VALUE, "the stream would wait for good, since the event was never recorded"));
    }
    return acl_code(event_hold_back(event, stream));
}

int aclrtLaunchHostFunc(Handle handle, void (*function)(void *), void *data) {
    ENTER_STREAM(handle);
    return acl_code(stream_call(stream, function, data));
}

static int create_event(int device, Handle *event, uint32_t flags, uint32_t reusable) {
    EXPECT(event && flags && (!(flags & ~(WAITABLE | TRACKED | TIMED)) || (reusable && flags == INTERPROCESS)));
    *event = event_create(device, flags | reusable, flags & TIMED);
    return 0;
}

int aclrtCreateEvent(Handle *event) {
    ENTER_BOUND;
    return create_event(device, event, WAITABLE | TIMED, 0);
}

int aclrtCreateEventWithFlag(Handle *event, uint32_t flags) {
    ENTER_BOUND;
    return create_event(device, event, flags, 0);
}

int aclrtCreateEventExWithFlag(Handle *event, uint32_t flags) {
    ENTER_BOUND;
    return create_event(device, event, flags, REUSABLE);
}

int aclrtDestroyEvent(Handle event) {
    ENTER_BOUND;
    return acl_code(event_destroy(device, event));
}

int aclrtRecordEvent(Handle event, Handle handle) {
    ENTER_STREAM(handle);
    Event *found;
    CHECK(object_find(event, EVENT, device, &found));
    if (!(found->flags & REUSABLE) && found->flags & WAITABLE && found->mark.stream) {
        return acl_code(violation(BAD_VALUE, "only an Ex event can be recorded again without a reset"));
    }
    return acl_code(event_record(device, event, stream));
}

int aclrtResetEvent(Handle event, Handle handle) {
    ENTER_STREAM(handle);
    Event *found;
    CHECK(object_find(event, EVENT, device, &found));
    EXPECT((found->flags & (REUSABLE | WAITABLE)) == WAITABLE);
    found->mark.stream = NULL;
    return 0;
}

int aclrtQueryEventStatus(Handle event, int *status) {
    ENTER_BOUND;
    Event *found;
    CHECK(object_find(event, EVENT, device, &found));
    return answer(found->flags & REUSABLE || found->mark.stream ? event_query(event) : NOT_READY, status, 1);
}

int aclrtQueryEvent(Handle event, int *status) {
    ENTER_BOUND;
    Event *found;
    CHECK(object_find(event, EVENT, device, &found));
    if (found->flags & REUSABLE) return acl_code(RT_UNSUPPORTED);
    return answer(found->mark.stream ? event_query(event) : NOT_READY, status, 0);
}

int aclrtSynchronizeEvent(Handle event) {
    ENTER_BOUND;
    return acl_code(event_synchronize(event));
}

int aclrtEventElapsedTime(float *milliseconds, Handle start, Handle end) {
    ENTER_BOUND;
    return acl_code(event_elapsed(start, end, milliseconds));
}

typedef struct {
    struct {
        int type;
        uint32_t value[4];
    } *options;
    size_t count;
} LoadOptions;

int aclrtBinaryLoadFromData(const void *image, size_t bytes, const LoadOptions *options, Handle *binary) {
    ENTER_BOUND;
    enum { MAGIC_OPTION = 2, AI_CORE = 0x43554245, VECTOR_CORE = 0x41415246, CUBE_CORE = 0x41494343 };
    EXPECT(bytes);
    for (size_t i = 0; options && i < options->count; i++) {
        uint32_t magic = options->options[i].value[0];
        EXPECT(options->options[i].type == MAGIC_OPTION && (magic == AI_CORE || magic == VECTOR_CORE || magic == CUBE_CORE));
        tally(magic == AI_CORE ? "aicore modules" : magic == VECTOR_CORE ? "vector modules" : "cube modules");
    }
    return acl_code(module_load(device, image, bytes, binary));
}

int aclrtBinaryUnLoad(Handle binary) {
    ENTER_BOUND;
    return acl_code(module_unload(device, binary));
}

int aclrtBinaryGetFunction(Handle binary, const char *name, Handle *function) {
    ENTER_BOUND;
    return acl_code(module_kernel(device, binary, name, function));
}

/* Objects from older compilers do not describe their parameters. */
int aclrtFunctionGetParamCount(Handle function, size_t *count) {
    ENTER_BOUND;
    Kernel *kernel;
    CHECK(object_find(function, KERNEL, device, &kernel));
    EXPECT(count && setting("parameter_summaries", 1));
    *count = (size_t)kernel->parameters;
    return 0;
}

int aclrtFunctionGetParamInfo(Handle function, size_t index, size_t *offset, size_t *bytes) {
    ENTER_BOUND;
    Kernel *kernel;
    CHECK(object_find(function, KERNEL, device, &kernel));
    EXPECT((offset || bytes) && index < (size_t)kernel->parameters && setting("parameter_summaries", 1));
    if (offset) *offset = kernel->offsets[index];
    if (bytes) *bytes = kernel->sizes[index];
    return 0;
}

static Shape row_of(uint32_t blocks) {
    return (Shape){{blocks, 1, 1}, {1, 1, 1}, 0, 0};
}

/* Reads the arguments when it is called, though a real device would read them later. */
int aclrtLaunchKernel(Handle function, uint32_t blocks, Address arguments, size_t bytes, Handle handle) {
    ENTER_STREAM(handle);
    char packed[MAX_ARGUMENT_BYTES];
    EXPECT(bytes <= sizeof packed);
    CHECK(copy(device, NULL, END(packed, ON_HOST), END(arguments, device), bytes));
    return acl_code(launch_packed(device, stream, function, row_of(blocks), packed, bytes));
}

int aclrtLaunchKernelWithHostArgs(Handle function, uint32_t blocks, Handle handle, const void *configuration,
                                  const void *arguments, size_t bytes, const void *placeholders, size_t count) {
    ENTER_STREAM(handle);
    EXPECT(!configuration && !placeholders && !count && !memory_is_on_device((Address)arguments) && bytes);
    Kernel *kernel;
    CHECK(object_find(function, KERNEL, device, &kernel));
    return acl_code(launch_packed(device, stream, function, row_of(blocks), arguments, kernel->parameters ? bytes : 0));
}

int aclrtLaunchKernelWithArgsArray(Handle function, uint32_t blocks, Handle handle, const void *configuration,
                                   void **arguments) {
    ENTER_STREAM(handle);
    EXPECT(!configuration && setting("parameter_summaries", 1));
    return acl_code(launch(device, stream, function, row_of(blocks), arguments, NULL, 0));
}
