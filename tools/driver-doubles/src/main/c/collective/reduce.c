/* Arithmetic on elements. Integers wrap, and each step on floating-point numbers rounds to nearest, ties to even. */
#include <string.h>

#include "collective.h"

size_t type_bytes(Type type) {
    static const size_t BYTES[] = {[I8] = 1,  [U8] = 1,  [I16] = 2, [U16] = 2, [F16] = 2, [BF16] = 2,
                                   [I32] = 4, [U32] = 4, [F32] = 4, [I64] = 8, [U64] = 8, [F64] = 8};
    return BYTES[type];
}

/* Sign-extends the signed types. The hosts that the fake drivers run on are little-endian. */
static uint64_t load(const char *element, Type type) {
    uint64_t bits = 0;
    memcpy(&bits, element, type_bytes(type));
    int unused = 64 - 8 * (int)type_bytes(type);
    return type <= I64 ? (uint64_t)((int64_t)(bits << unused) >> unused) : bits;
}

typedef union {
    uint32_t bits;
    float value;
} Single;

typedef union {
    uint64_t bits;
    double value;
} Double;

static float from_half(uint32_t half) {
    uint32_t magnitude = (half & 0x7FFF) << 13;
    float value = (half & 0x7C00) != 0x7C00 ? (Single){magnitude}.value * 0x1p112f : (Single){magnitude | 0x7F800000}.value;
    return half & 0x8000 ? -value : value;
}

static uint32_t drop_bits(uint32_t bits, int count) {
    return (bits + (1u << (count - 1)) - 1 + (bits >> count & 1)) >> count;
}

static uint32_t to_half(float value) {
    uint32_t bits = (Single){.value = value}.bits, sign = bits >> 16 & 0x8000;
    float magnitude = (Single){bits & 0x7FFFFFFF}.value;
    if (magnitude != magnitude) return 0x7E00;
    if (magnitude >= 65520) return sign | 0x7C00;
    /* Adding 0.5 leaves a subnormal half's digits, rounded, in the last bits. */
    if (magnitude < 0x1p-14f) return sign | ((Single){.value = magnitude + 0.5f}.bits & 0x7FF);
    return sign | drop_bits((Single){.value = magnitude * 0x1p-112f}.bits, 13);
}

static double decode(uint64_t bits, Type type) {
    if (type == F64) return (Double){bits}.value;
    return type == F16 ? from_half((uint32_t)bits) : (Single){(uint32_t)(type == BF16 ? bits << 16 : bits)}.value;
}

static uint64_t encode(double value, Type type) {
    uint32_t single = (Single){.value = (float)value}.bits;
    if (type == F64) return (Double){.value = value}.bits;
    return type == F16 ? to_half((float)value) : type == BF16 ? drop_bits(single, 16) : single;
}

static uint64_t combine(uint64_t left, uint64_t right, Type type, Reduction reduction) {
    bool real = type >= F16;
    if (reduction == MAXIMUM || reduction == MINIMUM) {
        bool less = real ? decode(left, type) < decode(right, type)
                         : type <= I64 ? (int64_t)left < (int64_t)right : left < right;
        return less == (reduction == MAXIMUM) ? right : left;
    }
    if (reduction == PRODUCT) return real ? encode(decode(left, type) * decode(right, type), type) : left * right;
    return real ? encode(decode(left, type) + decode(right, type), type) : left + right;
}

void reduce(char *into, const char *other, size_t count, Type type, Reduction reduction) {
    size_t bytes = type_bytes(type);
    for (size_t at = 0; at < count * bytes; at += bytes) {
        uint64_t result = combine(load(into + at, type), load(other + at, type), type, reduction);
        memcpy(into + at, &result, bytes);
    }
}

void divide(char *elements, size_t count, Type type, int divisor) {
    size_t bytes = type_bytes(type);
    for (size_t at = 0; at < count * bytes; at += bytes) {
        uint64_t sum = load(elements + at, type);
        uint64_t result = type >= F16   ? encode(decode(sum, type) / divisor, type)
                          : type <= I64 ? (uint64_t)((int64_t)sum / divisor)
                                        : sum / (uint64_t)divisor;
        memcpy(elements + at, &result, bytes);
    }
}
