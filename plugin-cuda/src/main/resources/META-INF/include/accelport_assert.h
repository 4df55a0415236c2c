/*
 * Device-side assertions for CUDA and HIP kernels that Accelport launches.
 *
 *     extern "C" __global__ void gather(float *out, const float *in, const int *index, int size,
 *                                       ACCELPORT_ASSERT_PARAMETERS) {
 *         int i = blockIdx.x * blockDim.x + threadIdx.x;
 *         ACCELPORT_ASSERT(index[i] < size);
 *         out[i] = in[index[i]];
 *     }
 *
 * A failed assertion is recorded and its thread returns. It does not trap, so the device stays usable. While assertions
 * are switched off the thread still returns, and nothing is recorded. Since only the failing thread leaves, assert after
 * a block's last barrier, or on a condition that all of its threads share.
 */
#ifndef ACCELPORT_ASSERT_H
#define ACCELPORT_ASSERT_H

#if (defined(__HIP__) || defined(__HIPCC__)) && !defined(__HIPCC_RTC__)
#include <hip/hip_runtime.h>
#endif

/* The layout is that of io.accelport.spi.kernel.AssertionMemory. */
#define ACCELPORT_ASSERTION_RECORDS 10
#define ACCELPORT_ASSERTION_TEXT_BYTES 512

struct accelport_assertion {
    char message[ACCELPORT_ASSERTION_TEXT_BYTES];
    char file[ACCELPORT_ASSERTION_TEXT_BYTES];
    char function[ACCELPORT_ASSERTION_TEXT_BYTES];
    int line;
    unsigned launch;
    int block[3];
    int thread[3];
};

struct accelport_assertions {
    unsigned count; /* of all failures, also those that found no room */
    accelport_assertion records[ACCELPORT_ASSERTION_RECORDS];
};

/* The last two parameters of a kernel, or of a device function, that asserts. */
#define ACCELPORT_ASSERT_PARAMETERS accelport_assertions *accelport_failures, unsigned accelport_launch

/* Passes them on to a device function. */
#define ACCELPORT_ASSERT_ARGUMENTS accelport_failures, accelport_launch

/* Returns from a function without a result if the condition is false. */
#define ACCELPORT_ASSERT(condition) ACCELPORT_ASSERT_THEN_(condition, #condition, return)

/* Returns the given result if the condition is false. */
#define ACCELPORT_ASSERT_OR_RETURN(condition, result) ACCELPORT_ASSERT_THEN_(condition, #condition, return (result))

#define ACCELPORT_ASSERT_THEN_(condition, text, leave)                                                                 \
    do {                                                                                                               \
        if (!(condition)) {                                                                                            \
            accelport_record_failure(ACCELPORT_ASSERT_ARGUMENTS, text, __FILE__, __func__, __LINE__);                  \
            leave;                                                                                                     \
        }                                                                                                              \
    } while (0)

static __device__ inline void accelport_copy_text(char *target, const char *text) {
    int length = 0;
    for (; length < ACCELPORT_ASSERTION_TEXT_BYTES - 1 && text[length] != '\0'; length++) {
        target[length] = text[length];
    }
    target[length] = '\0';
}

static __device__ inline void accelport_record_failure(ACCELPORT_ASSERT_PARAMETERS, const char *message,
                                                       const char *file, const char *function, int line) {
    if (!accelport_failures) {
        return;
    }
    /* The count stops short of 2^31, so that billions of failing threads cannot wrap it round to a used record. */
    if (*(volatile unsigned *)&accelport_failures->count >= 0x70000000u) {
        return;
    }
    unsigned slot = atomicAdd(&accelport_failures->count, 1u);
    if (slot >= ACCELPORT_ASSERTION_RECORDS) {
        return;
    }
    accelport_assertion *record = &accelport_failures->records[slot];
    accelport_copy_text(record->message, message);
    accelport_copy_text(record->file, file);
    accelport_copy_text(record->function, function);
    record->launch = accelport_launch;
    record->block[0] = (int)blockIdx.x;
    record->block[1] = (int)blockIdx.y;
    record->block[2] = (int)blockIdx.z;
    record->thread[0] = (int)threadIdx.x;
    record->thread[1] = (int)threadIdx.y;
    record->thread[2] = (int)threadIdx.z;
    /* The line comes last: a host that sees it while the kernel still runs sees the whole record. */
    __threadfence_system();
    *(volatile int *)&record->line = line;
    __threadfence_system();
}

#endif
