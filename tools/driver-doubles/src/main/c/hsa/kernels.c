/*
 * Code objects and kernels. HIP has parsed a code object by the time it arrives here, so a kernel is only its name. Those
 * in IMITATIONS run as C. Any other does nothing and is counted, so that no test can take it for having run.
 */
#include "stand_in.h"

typedef struct {
    const char *name;
    hsa_status_t (*run)(const void *arguments);
} Kernel;

static _Atomic int64_t kernels_not_run;

int64_t stand_in_kernels_not_run(void) {
    return kernels_not_run;
}

/* HIP 6.3's own kernel for copies. */
static hsa_status_t copy_buffer(const void *arguments) {
    const struct {
        const void *source;
        void *target;
        uint64_t bytes;
    } *copy = arguments;
    memmove(copy->target, copy->source, copy->bytes);
    return OK;
}

/* HIP 6.3's own kernel for fills. */
static hsa_status_t fill_buffer(const void *arguments) {
    const struct {
        char *start;
        const char *pattern;
        uint32_t pattern_elements, element_bytes;
        char *end;
    } *fill = arguments;
    size_t step = (size_t)fill->pattern_elements * fill->element_bytes;
    for (char *at = fill->start; at < fill->end; at += step) memcpy(at, fill->pattern, step);
    return OK;
}

/* HIP's set-up of the heap for malloc in kernels, which nothing here reads. */
static hsa_status_t init_heap(const void *arguments) {
    return OK;
}

/* The SPI's self-test kernel. */
static hsa_status_t invert(const void *arguments) {
    const struct {
        unsigned char *bytes;
        uint64_t count;
    } *range = arguments;
    for (uint64_t i = 0; i < range->count; i++) range->bytes[i] ^= 0xff;
    return OK;
}

/* A kernel that executes a trap instruction. */
static hsa_status_t trap(const void *arguments) {
    return HSA_STATUS_ERROR_EXCEPTION;
}

static hsa_status_t not_run(const void *arguments) {
    kernels_not_run++;
    return OK;
}

/* A kernel's symbol is its name and ".kd". */
static const Kernel IMITATIONS[] = {
    {"__amd_rocclr_copyBuffer.kd", copy_buffer},
    {"__amd_rocclr_fillBufferAligned.kd", fill_buffer},
    {"__amd_rocclr_initHeap.kd", init_heap},
    {"accelport_invert.kd", invert},
    {"stand_in_trap.kd", trap},
    {NULL, not_run},
};

hsa_status_t run_kernel(const hsa_kernel_dispatch_packet_t *packet) {
    return ((const Kernel *)packet->kernel_object)->run(packet->kernarg_address);
}

hsa_status_t hsa_code_object_reader_create_from_memory(const void *image, size_t bytes, hsa_code_object_reader_t *reader) {
    reader->handle = 1;
    return OK;
}

hsa_status_t hsa_executable_create_alt(hsa_profile_t profile, hsa_default_float_rounding_mode_t rounding,
                                       const char *options, hsa_executable_t *executable) {
    executable->handle = 1;
    return OK;
}

hsa_status_t hsa_executable_get_symbol_by_name(hsa_executable_t executable, const char *name, const hsa_agent_t *agent,
                                               hsa_executable_symbol_t *symbol) {
    const Kernel *kernel = IMITATIONS;
    while (kernel->name && strcmp(kernel->name, name) != 0) kernel++;
    symbol->handle = (uint64_t)kernel;
    return OK;
}

hsa_status_t hsa_executable_symbol_get_info(hsa_executable_symbol_t symbol, hsa_executable_symbol_info_t attribute,
                                            void *value) {
    switch (attribute) {
    case HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT: return ANSWER(uint64_t, symbol.handle);
    case HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_DYNAMIC_CALLSTACK: return ANSWER(bool, false);
    default: return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    }
}
