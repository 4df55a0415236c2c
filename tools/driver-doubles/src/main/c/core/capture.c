/* Each thread's capture mode, and what it may call while another library captures a graph in global mode. */
#include "internal.h"

enum { GLOBAL = 0, RELAXED = 2 };

static __thread int thread_mode = GLOBAL;

Status capture_exchange_mode(int *mode) {
    REQUIRE(mode && *mode >= GLOBAL && *mode <= RELAXED);
    int before = thread_mode;
    thread_mode = *mode;
    *mode = before;
    return OK;
}

Status capture_permits_call(void) {
    if (thread_mode != GLOBAL || !setting("foreign_capture", 0)) return OK;
    return violation(NOT_PERMITTED, "the call ends another library's capture");
}
