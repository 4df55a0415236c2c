/* One function for each shape of call that drivers need. WHO tells two builds apart. */
#include <stdint.h>
#include <stddef.h>

typedef struct { unsigned char bytes[64]; } block64;
typedef struct { unsigned char bytes[128]; } block128;

static int initialised, finalised;

int who(void) { return WHO; }
int store(int *out) { *out = 42; return 0; }
void store_long(int64_t *out, int64_t value) { *out = value; }
int newer_v2(void) { return 2; }
int newer(void) { return 1; }
int older(void) { return 1; }
const char *text(int code) { return code ? "d\xc3\xa9j\xc3\xa0 vu" : NULL; }
int initialise(void) { return ++initialised; }
int finalise(void) { return ++finalised; }
int times_initialised(void) { return initialised; }
int times_finalised(void) { return finalised; }

double mixed(signed char a, short b, int c, int64_t d, float e, double f) { return a + b + c + d + e + f; }

void eleven(int64_t a, int b, int c, int d, int e, int f, int g, int h, int64_t i, int64_t j, int64_t *out) {
    int64_t all[] = {a, b, c, d, e, f, g, h, i, j};
    for (int n = 0; n < 10; n++) out[n] = all[n];
}

int copy64(block64 *out, block64 block, int flags) { *out = block; return flags; }
int64_t copy128(block128 *out, int before, block128 block, int after) { *out = block; return before * 1000L + after; }
float first_of(block64 block, signed char a, short b, float c, double d) { return block.bytes[0] + a + b + c + d; }
