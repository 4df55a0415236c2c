/* Launches, and the kernels that a fake driver can run. Arguments are packed as a C struct would hold them. */
#include "internal.h"

enum { MAX_ARGUMENT_BYTES = 8 * MAX_PARAMETERS, TEXT_BYTES = 512, RECORDS = 10, ASSERT_LINE = 42 };

typedef struct {
    Task task;
    Handle kernel;
    Status (*body)(const Task *, const unsigned char *arguments);
    Shape shape;
    unsigned bytes;
    unsigned char arguments[MAX_ARGUMENT_BYTES]; /* Only the first bytes are queued. */
} Launch;

typedef struct {
    char message[TEXT_BYTES], file[TEXT_BYTES], function[TEXT_BYTES];
    int32_t line, launch, block[3], thread[3];
} Failure;

typedef struct {
    int32_t count;
    Failure failures[RECORDS];
} Assertions;

typedef struct {
    int32_t failures;
    Address assertions;
    int32_t launch;
} AssertArguments;

static Launch recorded;

static void invert_bytes(char *data, size_t bytes, void *unused) {
    (void)unused;
    for (size_t i = 0; i < bytes; i++) data[i] = (char)~data[i];
}

static Status invert(const Task *task, const unsigned char *arguments) {
    uint64_t range[2];
    memcpy(range, arguments, sizeof range);
    if (range[1] && range_check(task->device, range[0], range[1] + traits.kernel_overrun, true)) return ILLEGAL_ACCESS;
    return task_visit(task, range[0], range[1], invert_bytes, NULL);
}

static Status record(const Task *task, const unsigned char *arguments) {
    (void)arguments;
    const Launch *launched = (const Launch *)task;
    memcpy(&recorded, launched, offsetof(Launch, arguments) + launched->bytes);
    return OK;
}

static void note_failures(char *data, size_t bytes, void *argument) {
    const AssertArguments *given = argument;
    Assertions *assertions = (Assertions *)data;
    for (int32_t thread = 0; thread < given->failures && bytes == sizeof *assertions; thread++) {
        int32_t index = __atomic_fetch_add(&assertions->count, 1, __ATOMIC_SEQ_CST);
        if (index < 0 || index >= RECORDS) continue;
        assertions->failures[index] = (Failure){"thread >= failures", "double.c", "accelport_assert", ASSERT_LINE,
                                                given->launch,        {0, 0, 0},  {thread, 0, 0}};
    }
}

static Status fail_assertions(const Task *task, const unsigned char *arguments) {
    AssertArguments given;
    memcpy(&given, arguments, offsetof(AssertArguments, launch) + sizeof given.launch);
    if (given.failures <= 0) return OK;
    if (!given.assertions) return ASSERTION;
    if (range_check(task->device, given.assertions, sizeof(Assertions), true)) return ILLEGAL_ACCESS;
    return task_visit(task, given.assertions, sizeof(Assertions), note_failures, &given);
}

static Status fail_assertions_and_trap(const Task *task, const unsigned char *arguments) {
    int32_t failures;
    memcpy(&failures, arguments, sizeof failures);
    TRY(fail_assertions(task, arguments));
    return failures > 0 ? ASSERTION : OK;
}

static bool is(const Kernel *kernel, const char *name, const char *sizes) {
    return !strcmp(kernel->name, name) && (size_t)kernel->parameters == strlen(sizes) &&
           !memcmp(kernel->sizes, sizes, strlen(sizes));
}

static Status (*body_of(const Kernel *kernel))(const Task *, const unsigned char *) {
    if (is(kernel, "accelport_invert", "\10\10")) return invert;
    if (is(kernel, "accelport_assert", "\4\10\4")) return fail_assertions;
    if (is(kernel, "accelport_assert_trap", "\4\10\4")) return fail_assertions_and_trap;
    return strncmp(kernel->name, "accelport_record", strlen("accelport_record")) ? NULL : record;
}

bool kernel_is_builtin(const Kernel *kernel) {
    return body_of(kernel) != NULL;
}

static Status run_launch(Task *task) {
    Launch *launched = (Launch *)task;
    if (!object_peek(launched->kernel, KERNEL)) {
        return violation(ILLEGAL_ACCESS, "a module was unloaded before its kernel ran");
    }
    tally("kernels run");
    return launched->body(task, launched->arguments);
}

/* Returns the packed size, and packs the arguments if there are any. */
static size_t pack(const Kernel *kernel, void **pointers, unsigned char *packed) {
    size_t offset = 0;
    for (int i = 0; i < kernel->parameters; i++) {
        size_t bytes = kernel->sizes[i];
        offset = kernel->offsets[i];
        if (pointers) memcpy(packed + offset, pointers[i], bytes);
        offset += bytes;
    }
    return offset;
}

static Status prepare_packed(int device, Handle handle, Shape shape, const void *packed, size_t bytes, Launch *made) {
    Kernel *kernel;
    TRY(object_find(handle, KERNEL, device, &kernel));
    for (int axis = 0; axis < 3; axis++) REQUIRE(shape.grid[axis] && shape.block[axis]);
    size_t needed = pack(kernel, NULL, NULL);
    if (bytes < needed || bytes > (needed + 7) / 8 * 8 || (bytes && !packed)) {
        return violation(BAD_VALUE, "%s takes %zu bytes of arguments, but got %zu", kernel->name, needed, bytes);
    }
    made->task = (Task){.run = run_launch};
    made->kernel = handle;
    made->body = body_of(kernel);
    made->shape = shape;
    made->bytes = (unsigned)bytes;
    if (bytes) memcpy(made->arguments, packed, bytes);
    return OK;
}

/* Takes one pointer for each argument, or else a list in which 1 marks a packed buffer and 2 its size. */
static Status prepare(int device, Handle handle, Shape shape, void **pointers, void **extra, uintptr_t end, Launch *made) {
    Kernel *kernel;
    TRY(object_find(handle, KERNEL, device, &kernel));
    REQUIRE(!(pointers && extra));
    if (pointers) {
        unsigned char packed[MAX_ARGUMENT_BYTES];
        memset(packed, 0, pack(kernel, NULL, NULL));
        return prepare_packed(device, handle, shape, packed, pack(kernel, pointers, packed), made);
    }
    const void *buffer = NULL;
    size_t bytes = 0;
    for (; extra && (uintptr_t)extra[0] != end; extra += 2) {
        if ((uintptr_t)extra[0] == 1) {
            buffer = extra[1];
        } else if ((uintptr_t)extra[0] == 2) {
            bytes = *(const size_t *)extra[1];
        } else {
            return violation(BAD_VALUE, "%p is not a marker of the extra list", extra[0]);
        }
    }
    return prepare_packed(device, handle, shape, buffer, bytes, made);
}

Status launch_packed(int device, Stream *stream, Handle handle, Shape shape, const void *packed, size_t bytes) {
    Launch made;
    TRY(prepare_packed(device, handle, shape, packed, bytes, &made));
    stream_submit(stream, &made.task, offsetof(Launch, arguments) + made.bytes);
    return OK;
}

Status launch(int device, Stream *stream, Handle handle, Shape shape, void **pointers, void **extra, uintptr_t end) {
    Launch made;
    TRY(prepare(device, handle, shape, pointers, extra, end, &made));
    stream_submit(stream, &made.task, offsetof(Launch, arguments) + made.bytes);
    return OK;
}

Status launch_in_place_of(int device, Handle executable, Handle node, Handle handle, Shape shape, void **pointers,
                          void **extra, uintptr_t end) {
    Launch made;
    TRY(prepare(device, handle, shape, pointers, extra, end, &made));
    return graph_replace(device, executable, node, &made.task, offsetof(Launch, arguments) + made.bytes);
}

/* Gives the shape and the device in nine numbers, and returns the size of the arguments, or -1 if none was recorded. */
int double_recorded_launch(unsigned *numbers, unsigned char *arguments) {
    LOCKED;
    memcpy(numbers, &recorded.shape, sizeof recorded.shape);
    numbers[8] = (unsigned)recorded.task.device;
    memcpy(arguments, recorded.arguments, recorded.bytes);
    return recorded.body ? (int)recorded.bytes : -1;
}
