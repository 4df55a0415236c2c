/*
 * Device-side assertions for OpenCL C 1.2 and later. The plugin supplies this file to any source that includes it.
 *
 *     #include "accelport_assert.h"
 *
 *     __kernel void gather(__global float *out, __global const float *in, __global const int *index, int size,
 *                          ACCELPORT_ASSERT_PARAMETERS) {
 *         size_t i = get_global_id(0);
 *         ACCELPORT_ASSERT(index[i] < size);
 *         out[i] = in[index[i]];
 *     }
 *
 * The work-item that fails leaves its function, whether or not assertions are switched on. All work-items of a group
 * must reach a barrier, so assert after the last one, or on a condition that the whole group shares.
 */
#ifndef ACCELPORT_ASSERT_H
#define ACCELPORT_ASSERT_H

/* Laid out as io.accelport.spi.kernel.AssertionMemory describes. */
#define ACCELPORT_ASSERTION_RECORDS 10
#define ACCELPORT_ASSERTION_TEXT_BYTES 512

typedef struct {
    char texts[3][ACCELPORT_ASSERTION_TEXT_BYTES]; /* message, file, function */
    int line;
    uint launch;
    int group[3];
    int item[3];
} accelport_assertion;

typedef struct {
    uint count;
    accelport_assertion records[ACCELPORT_ASSERTION_RECORDS];
} accelport_assertions;

/* Ends the parameter list of a kernel or function that asserts; the second macro passes them on. */
#define ACCELPORT_ASSERT_PARAMETERS __global accelport_assertions *accelport_failures, uint accelport_launch
#define ACCELPORT_ASSERT_ARGUMENTS accelport_failures, accelport_launch

/* For functions without a result, and with one. */
#define ACCELPORT_ASSERT(condition) ACCELPORT_CHECK_(condition, #condition, return)
#define ACCELPORT_ASSERT_OR_RETURN(condition, result) ACCELPORT_CHECK_(condition, #condition, return (result))

#define ACCELPORT_CHECK_(condition, text, leave) \
    do { \
        if (!(condition)) { \
            accelport_fail(ACCELPORT_ASSERT_ARGUMENTS, text, __FILE__, __func__, __LINE__); \
            leave; \
        } \
    } while (0)

static inline void accelport_keep(__global char *room, const __constant char *text) {
    __global char *last = room + ACCELPORT_ASSERTION_TEXT_BYTES - 1;
    while (room < last && *text) {
        *room++ = *text++;
    }
    *room = 0;
}

static inline void accelport_fail(ACCELPORT_ASSERT_PARAMETERS, const __constant char *message,
                                  const __constant char *file, const __constant char *function, int line) {
    /* Counting stops well before it could wrap round to a record in use. */
    if (!accelport_failures || *(volatile __global uint *)&accelport_failures->count >= 0x70000000u) {
        return;
    }
    uint index = atomic_inc(&accelport_failures->count);
    if (index < ACCELPORT_ASSERTION_RECORDS) {
        __global accelport_assertion *record = accelport_failures->records + index;
        accelport_keep(record->texts[0], message);
        accelport_keep(record->texts[1], file);
        accelport_keep(record->texts[2], function);
        record->launch = accelport_launch;
        /* With a loop over the axes, PoCL 7.1 leaves a symbol undefined and cannot load the kernel. */
        record->group[0] = (int)get_group_id(0);
        record->group[1] = (int)get_group_id(1);
        record->group[2] = (int)get_group_id(2);
        record->item[0] = (int)get_local_id(0);
        record->item[1] = (int)get_local_id(1);
        record->item[2] = (int)get_local_id(2);
        /* A record is whole once its line is set. */
        mem_fence(CLK_GLOBAL_MEM_FENCE);
        atomic_xchg(&record->line, line);
    }
}

#endif
