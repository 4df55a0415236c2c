/* The built-in types, functions and constants of the portable subset of OpenCL C 1.2, for NVRTC and hiprtc. */
#define ACCELPORT_FUNCTION static __device__ inline

namespace accelport {

typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long long ulong, size_t, uintptr_t;
typedef long long ptrdiff_t, intptr_t;
struct half { ushort bits; };

/* The vendors' vector types stay hidden, because C++ would read (float4)(a, b, c, d) as a cast of d alone. */
struct vector_types_are_not_portable;
#define ACCELPORT_HIDE(T) typedef vector_types_are_not_portable T##2, T##3, T##4, T##8, T##16;
ACCELPORT_HIDE(char) ACCELPORT_HIDE(uchar) ACCELPORT_HIDE(short) ACCELPORT_HIDE(ushort) ACCELPORT_HIDE(int)
ACCELPORT_HIDE(uint) ACCELPORT_HIDE(long) ACCELPORT_HIDE(ulong) ACCELPORT_HIDE(half) ACCELPORT_HIDE(float)
ACCELPORT_HIDE(double)

/* Work-items */

#define ACCELPORT_AXIS(name, of, beyond) \
    ACCELPORT_FUNCTION size_t name(uint axis) { \
        return axis == 0 ? (uint)of.x : axis == 1 ? (uint)of.y : axis == 2 ? (uint)of.z : beyond; \
    }
ACCELPORT_AXIS(get_local_id, threadIdx, 0u)
ACCELPORT_AXIS(get_group_id, blockIdx, 0u)
ACCELPORT_AXIS(get_local_size, blockDim, 1u)
ACCELPORT_AXIS(get_num_groups, gridDim, 1u)
ACCELPORT_FUNCTION size_t get_global_id(uint axis) { return get_group_id(axis) * get_local_size(axis) + get_local_id(axis); }
ACCELPORT_FUNCTION size_t get_global_size(uint axis) { return get_num_groups(axis) * get_local_size(axis); }
ACCELPORT_FUNCTION size_t get_global_offset(uint) { return 0; }
ACCELPORT_FUNCTION uint get_work_dim() { return 3; }

/* Barriers and shared memory */

typedef uint cl_mem_fence_flags;
#define CLK_LOCAL_MEM_FENCE 1
#define CLK_GLOBAL_MEM_FENCE 2
ACCELPORT_FUNCTION void barrier(uint) { __syncthreads(); }
ACCELPORT_FUNCTION void mem_fence(uint flags) { flags & CLK_GLOBAL_MEM_FENCE ? __threadfence() : __threadfence_block(); }
ACCELPORT_FUNCTION void read_mem_fence(uint flags) { mem_fence(flags); }
ACCELPORT_FUNCTION void write_mem_fence(uint flags) { mem_fence(flags); }

extern __shared__ __attribute__((aligned(16))) uchar launch_shared_memory[];
template <class Function> struct first_parameter;
template <class T> struct first_parameter<void(T)> { typedef T type; };
/* Going through a function's type turns an array parameter into a pointer, as the kernel's own list would have. */
#define ACCELPORT_SHARED_PARAMETER(name, ...) \
    ::accelport::first_parameter<void(__VA_ARGS__)>::type name = (decltype(name))::accelport::launch_shared_memory

/* Atomics */

#define ACCELPORT_ATOMIC(T, name, vendors) \
    ACCELPORT_FUNCTION T name(volatile T *at, T value) { return vendors((T *)at, value); }
#define ACCELPORT_ATOMICS(T, prefix) \
    ACCELPORT_ATOMIC(T, prefix##_add, atomicAdd) ACCELPORT_ATOMIC(T, prefix##_sub, atomicSub) \
    ACCELPORT_ATOMIC(T, prefix##_min, atomicMin) ACCELPORT_ATOMIC(T, prefix##_max, atomicMax) \
    ACCELPORT_ATOMIC(T, prefix##_and, atomicAnd) ACCELPORT_ATOMIC(T, prefix##_or, atomicOr) \
    ACCELPORT_ATOMIC(T, prefix##_xor, atomicXor) ACCELPORT_ATOMIC(T, prefix##_xchg, atomicExch) \
    ACCELPORT_FUNCTION T prefix##_inc(volatile T *at) { return atomicAdd((T *)at, (T)1); } \
    ACCELPORT_FUNCTION T prefix##_dec(volatile T *at) { return atomicSub((T *)at, (T)1); } \
    ACCELPORT_FUNCTION T prefix##_cmpxchg(volatile T *at, T old, T value) { return atomicCAS((T *)at, old, value); }
ACCELPORT_ATOMICS(int, atomic) ACCELPORT_ATOMICS(uint, atomic) ACCELPORT_ATOMICS(int, atom) ACCELPORT_ATOMICS(uint, atom)
ACCELPORT_ATOMIC(float, atomic_xchg, atomicExch)

/* Maths. The suffix f names the vendor's function for float. */

#define ACCELPORT_UNARY(T, f, name) ACCELPORT_FUNCTION T name(T x) { return ::name##f(x); }
#define ACCELPORT_BINARY(T, f, name) ACCELPORT_FUNCTION T name(T x, T y) { return ::name##f(x, y); }
#define ACCELPORT_MATHS(T, f, smallest, below_one) \
    ACCELPORT_UNARY(T, f, acos) ACCELPORT_UNARY(T, f, acosh) ACCELPORT_UNARY(T, f, asin) ACCELPORT_UNARY(T, f, asinh) \
    ACCELPORT_UNARY(T, f, atan) ACCELPORT_UNARY(T, f, atanh) ACCELPORT_UNARY(T, f, cbrt) ACCELPORT_UNARY(T, f, ceil) \
    ACCELPORT_UNARY(T, f, cos) ACCELPORT_UNARY(T, f, cosh) ACCELPORT_UNARY(T, f, cospi) ACCELPORT_UNARY(T, f, erf) \
    ACCELPORT_UNARY(T, f, erfc) ACCELPORT_UNARY(T, f, exp) ACCELPORT_UNARY(T, f, exp2) ACCELPORT_UNARY(T, f, exp10) \
    ACCELPORT_UNARY(T, f, expm1) ACCELPORT_UNARY(T, f, fabs) ACCELPORT_UNARY(T, f, floor) ACCELPORT_UNARY(T, f, lgamma) \
    ACCELPORT_UNARY(T, f, log) ACCELPORT_UNARY(T, f, log2) ACCELPORT_UNARY(T, f, log10) ACCELPORT_UNARY(T, f, log1p) \
    ACCELPORT_UNARY(T, f, logb) ACCELPORT_UNARY(T, f, rint) ACCELPORT_UNARY(T, f, round) ACCELPORT_UNARY(T, f, rsqrt) \
    ACCELPORT_UNARY(T, f, sin) ACCELPORT_UNARY(T, f, sinh) ACCELPORT_UNARY(T, f, sinpi) ACCELPORT_UNARY(T, f, sqrt) \
    ACCELPORT_UNARY(T, f, tan) ACCELPORT_UNARY(T, f, tanh) ACCELPORT_UNARY(T, f, tgamma) ACCELPORT_UNARY(T, f, trunc) \
    ACCELPORT_BINARY(T, f, atan2) ACCELPORT_BINARY(T, f, copysign) ACCELPORT_BINARY(T, f, fdim) \
    ACCELPORT_BINARY(T, f, fmax) ACCELPORT_BINARY(T, f, fmin) ACCELPORT_BINARY(T, f, fmod) ACCELPORT_BINARY(T, f, hypot) \
    ACCELPORT_BINARY(T, f, nextafter) ACCELPORT_BINARY(T, f, pow) ACCELPORT_BINARY(T, f, remainder) \
    ACCELPORT_FUNCTION T fma(T a, T b, T c) { return ::fma##f(a, b, c); } \
    ACCELPORT_FUNCTION T mad(T a, T b, T c) { return a * b + c; } \
    ACCELPORT_FUNCTION T pown(T x, int n) { return (T)::pow((double)x, (double)n); } \
    ACCELPORT_FUNCTION T powr(T x, T y) { return x < 0 ? sqrt(x) : pow(x, y); } \
    ACCELPORT_FUNCTION T ldexp(T x, int n) { return ::ldexp##f(x, n); } \
    ACCELPORT_FUNCTION int ilogb(T x) { return ::ilogb##f(x); } \
    ACCELPORT_FUNCTION T frexp(T x, int *exponent) { return ::frexp##f(x, exponent); } \
    ACCELPORT_FUNCTION T modf(T x, T *whole) { return ::modf##f(x, whole); } \
    ACCELPORT_FUNCTION T sincos(T x, T *cosine) { return *cosine = cos(x), sin(x); } \
    ACCELPORT_FUNCTION int isnan(T x) { return x != x; } \
    ACCELPORT_FUNCTION int isinf(T x) { return fabs(x) == (T)__int_as_float(0x7f800000); } \
    ACCELPORT_FUNCTION int isfinite(T x) { return !isnan(x) && !isinf(x); } \
    ACCELPORT_FUNCTION int isnormal(T x) { return isfinite(x) && fabs(x) >= smallest; } \
    ACCELPORT_FUNCTION int signbit(T x) { return copysign((T)1, x) < 0; } \
    ACCELPORT_FUNCTION T fract(T x, T *whole) { \
        return *whole = floor(x), isinf(x) ? copysign((T)0, x) : isnan(x) ? x : fmin(x - floor(x), below_one); \
    } \
    ACCELPORT_FUNCTION T max(T x, T y) { return fmax(x, y); } \
    ACCELPORT_FUNCTION T min(T x, T y) { return fmin(x, y); } \
    ACCELPORT_FUNCTION T clamp(T x, T low, T high) { return fmin(fmax(x, low), high); } \
    ACCELPORT_FUNCTION T mix(T x, T y, T share) { return x + (y - x) * share; } \
    ACCELPORT_FUNCTION T step(T edge, T x) { return x < edge ? 0 : 1; } \
    ACCELPORT_FUNCTION T smoothstep(T low, T high, T x) { \
        T t = clamp((x - low) / (high - low), (T)0, (T)1); \
        return t * t * (3 - 2 * t); \
    } \
    ACCELPORT_FUNCTION T sign(T x) { return x > 0 ? 1 : x < 0 ? -1 : isnan(x) ? 0 : x; } \
    ACCELPORT_FUNCTION T degrees(T x) { return x * (T)57.295779513082320877; } \
    ACCELPORT_FUNCTION T radians(T x) { return x * (T)0.017453292519943295769; } \
    template <class Condition> ACCELPORT_FUNCTION T select(T no, T yes, Condition condition) { return condition ? yes : no; }
ACCELPORT_MATHS(float, f, 1.17549435e-38f, 0.99999994f)
ACCELPORT_MATHS(double, , 2.2250738585072014e-308, 0.99999999999999989)

#define ACCELPORT_FAST(name, parameters, result) \
    ACCELPORT_FUNCTION float native_##name parameters { return result; } \
    ACCELPORT_FUNCTION float half_##name parameters { return result; }
ACCELPORT_FAST(cos, (float x), __cosf(x)) ACCELPORT_FAST(sin, (float x), __sinf(x)) ACCELPORT_FAST(tan, (float x), tan(x))
ACCELPORT_FAST(exp, (float x), __expf(x)) ACCELPORT_FAST(exp2, (float x), exp2(x)) ACCELPORT_FAST(exp10, (float x), exp10(x))
ACCELPORT_FAST(log, (float x), __logf(x)) ACCELPORT_FAST(log2, (float x), log2(x)) ACCELPORT_FAST(log10, (float x), log10(x))
ACCELPORT_FAST(sqrt, (float x), sqrt(x)) ACCELPORT_FAST(rsqrt, (float x), rsqrt(x)) ACCELPORT_FAST(recip, (float x), 1 / x)
ACCELPORT_FAST(divide, (float x, float y), x / y) ACCELPORT_FAST(powr, (float x, float y), powr(x, y))

/* Reinterpretation and conversion */

template <class To, class From> ACCELPORT_FUNCTION To reinterpret(From value) {
    static_assert(sizeof(To) == sizeof(From), "as_type needs a value of the same size");
    union { From from; To to; } bits = {value};
    return bits.to;
}

template <class T> struct range {
    static constexpr bool is_signed = (T)-1 < 0;
    static constexpr T high = (T)(~0ull >> (64 - 8 * sizeof(T) + is_signed));
    static constexpr T low = is_signed ? (T)~high : 0;
};
template <class To, class From> ACCELPORT_FUNCTION To saturate_integer(From x) {
    if (x < 0) return (long long)x < (long long)range<To>::low ? (To)range<To>::low : (To)x;
    return (ulong)x > (ulong)range<To>::high ? (To)range<To>::high : (To)x;
}
template <class To, class From> ACCELPORT_FUNCTION To saturate_real(From x) {
    return x != x ? 0 : x <= (From)range<To>::low ? (To)range<To>::low : x >= (From)range<To>::high ? (To)range<To>::high : (To)x;
}

#define ACCELPORT_ROUNDED(T, name, mode, rounding) \
    template <class From> ACCELPORT_FUNCTION T convert_##name##mode(From x) { return (T)x; } \
    ACCELPORT_FUNCTION T convert_##name##mode(float x) { return (T)rounding(x); } \
    ACCELPORT_FUNCTION T convert_##name##mode(double x) { return (T)rounding(x); } \
    template <class From> ACCELPORT_FUNCTION T convert_##name##_sat##mode(From x) { return saturate_integer<T>(x); } \
    ACCELPORT_FUNCTION T convert_##name##_sat##mode(float x) { return saturate_real<T>(rounding(x)); } \
    ACCELPORT_FUNCTION T convert_##name##_sat##mode(double x) { return saturate_real<T>(rounding(x)); }
#define ACCELPORT_REAL(T) \
    template <class From> ACCELPORT_FUNCTION T as_##T(From x) { return reinterpret<T>(x); } \
    template <class From> ACCELPORT_FUNCTION T convert_##T(From x) { return (T)x; } \
    template <class From> ACCELPORT_FUNCTION T convert_##T##_rte(From x) { return (T)x; }
ACCELPORT_REAL(float) ACCELPORT_REAL(double)

/* Integers. U is the type without a sign. */

#define ACCELPORT_INTEGER(T, U, name) \
    template <class From> ACCELPORT_FUNCTION T as_##name(From x) { return reinterpret<T>(x); } \
    ACCELPORT_ROUNDED(T, name, , trunc) ACCELPORT_ROUNDED(T, name, _rtz, trunc) ACCELPORT_ROUNDED(T, name, _rte, rint) \
    ACCELPORT_ROUNDED(T, name, _rtp, ceil) ACCELPORT_ROUNDED(T, name, _rtn, floor) \
    ACCELPORT_FUNCTION T max(T x, T y) { return x < y ? y : x; } \
    ACCELPORT_FUNCTION T min(T x, T y) { return y < x ? y : x; } \
    ACCELPORT_FUNCTION T clamp(T x, T low, T high) { return min(max(x, low), high); } \
    ACCELPORT_FUNCTION U abs_diff(T x, T y) { return (U)((U)max(x, y) - (U)min(x, y)); } \
    ACCELPORT_FUNCTION U abs(T x) { return abs_diff(x, (T)0); } \
    ACCELPORT_FUNCTION T add_sat(T x, T y) { \
        return y > 0 ? (T)(min(x, (T)(range<T>::high - y)) + y) : (T)(max(x, (T)(range<T>::low - y)) + y); \
    } \
    ACCELPORT_FUNCTION T sub_sat(T x, T y) { \
        return y > 0 ? (T)(max(x, (T)(range<T>::low + y)) - y) : (T)(min(x, (T)(range<T>::high + y)) - y); \
    } \
    ACCELPORT_FUNCTION T hadd(T x, T y) { return (T)((x >> 1) + (y >> 1) + (x & y & 1)); } \
    ACCELPORT_FUNCTION T rhadd(T x, T y) { return (T)((x >> 1) + (y >> 1) + ((x | y) & 1)); } \
    ACCELPORT_FUNCTION T popcount(T x) { return (T)(sizeof(T) == 8 ? __popcll((ulong)x) : __popc((uint)(U)x)); } \
    ACCELPORT_FUNCTION T clz(T x) { \
        return (T)(sizeof(T) == 8 ? __clzll((long long)x) : __clz((int)(U)x) + 8 * (int)sizeof(T) - 32); \
    } \
    ACCELPORT_FUNCTION T rotate(T x, T by) { \
        uint last = 8 * sizeof(T) - 1; \
        return (T)((U)x << ((uint)by & last) | (U)x >> ((0u - (uint)by) & last)); \
    } \
    ACCELPORT_FUNCTION T mul_hi(T x, T y) { \
        if (sizeof(T) < 8) return (T)((ulong)x * (ulong)y >> 8 * sizeof(T) % 64); \
        return range<T>::is_signed ? (T)__mul64hi((long long)x, (long long)y) : (T)__umul64hi((ulong)x, (ulong)y); \
    } \
    ACCELPORT_FUNCTION T mad_hi(T x, T y, T z) { return (T)((U)mul_hi(x, y) + (U)z); } \
    template <class Condition> ACCELPORT_FUNCTION T select(T no, T yes, Condition condition) { return condition ? yes : no; } \
    ACCELPORT_FUNCTION T bitselect(T no, T yes, T mask) { return (T)((no & ~mask) | (yes & mask)); }
ACCELPORT_INTEGER(signed char, uchar, char) ACCELPORT_INTEGER(uchar, uchar, uchar)
ACCELPORT_INTEGER(short, ushort, short) ACCELPORT_INTEGER(ushort, ushort, ushort)
ACCELPORT_INTEGER(int, uint, int) ACCELPORT_INTEGER(uint, uint, uint)
ACCELPORT_INTEGER(long long, ulong, long) ACCELPORT_INTEGER(ulong, ulong, ulong)

#define ACCELPORT_24(T) \
    ACCELPORT_FUNCTION T mul24(T x, T y) { return (T)((uint)x * (uint)y); } \
    ACCELPORT_FUNCTION T mad24(T x, T y, T z) { return (T)((uint)x * (uint)y + (uint)z); }
ACCELPORT_24(int) ACCELPORT_24(uint)

/* Half precision, for storage */

#ifdef __CUDACC_RTC__
ACCELPORT_FUNCTION float vload_half(size_t index, const half *halves) {
    float x;
    asm("cvt.f32.f16 %0, %1;" : "=f"(x) : "h"(halves[index].bits));
    return x;
}
ACCELPORT_FUNCTION void vstore_half(float x, size_t index, half *halves) {
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(halves[index].bits) : "f"(x));
}
ACCELPORT_FUNCTION void vstore_half(double x, size_t index, half *halves) {
    asm("cvt.rn.f16.f64 %0, %1;" : "=h"(halves[index].bits) : "d"(x));
}
#else
ACCELPORT_FUNCTION float vload_half(size_t index, const half *halves) { return reinterpret<_Float16>(halves[index].bits); }
ACCELPORT_FUNCTION void vstore_half(float x, size_t index, half *halves) { halves[index].bits = as_ushort((_Float16)x); }
ACCELPORT_FUNCTION void vstore_half(double x, size_t index, half *halves) { halves[index].bits = as_ushort((_Float16)x); }
#endif
template <class T> ACCELPORT_FUNCTION void vstore_half_rte(T x, size_t index, half *halves) { vstore_half(x, index, halves); }

}

/* Attributes and constants */

#ifdef __HIPCC_RTC__
#define reqd_work_group_size(x, y, z) amdgpu_flat_work_group_size(1, (x) * (y) * (z))
#else
#define reqd_work_group_size(x, y, z) launch_bounds((x) * (y) * (z))
#endif
#define work_group_size_hint(x, y, z)
#define vec_type_hint(type)

#define cl_khr_fp64 1
#ifndef NULL
#define NULL 0
#endif
#undef INFINITY
#undef NAN
#undef CHAR_BIT
#undef INT_MAX
#define INFINITY (1e30f * 1e30f)
#define NAN (INFINITY * 0.0f)
#define HUGE_VALF INFINITY
#define HUGE_VAL ((double)INFINITY)
#define MAXFLOAT FLT_MAX
#define FLT_MAX 3.402823466e+38f
#define FLT_MIN 1.175494351e-38f
#define FLT_EPSILON 1.192092896e-7f
#define DBL_MAX 1.7976931348623157e+308
#define DBL_MIN 2.2250738585072014e-308
#define DBL_EPSILON 2.2204460492503131e-16
#define CHAR_BIT 8
#define CHAR_MAX 127
#define CHAR_MIN (-128)
#define SCHAR_MAX 127
#define SCHAR_MIN (-128)
#define UCHAR_MAX 255
#define SHRT_MAX 32767
#define SHRT_MIN (-32768)
#define USHRT_MAX 65535
#define INT_MAX 2147483647
#define INT_MIN (-2147483647 - 1)
#define UINT_MAX 0xffffffffu
#define LONG_MAX 0x7fffffffffffffffLL
#define LONG_MIN (-0x7fffffffffffffffLL - 1)
#define ULONG_MAX 0xffffffffffffffffULL
#define M_E 2.718281828459045
#define M_E_F 2.718281828459045f
#define M_LOG2E 1.4426950408889634
#define M_LOG2E_F 1.4426950408889634f
#define M_LOG10E 0.4342944819032518
#define M_LOG10E_F 0.4342944819032518f
#define M_LN2 0.6931471805599453
#define M_LN2_F 0.6931471805599453f
#define M_LN10 2.302585092994046
#define M_LN10_F 2.302585092994046f
#define M_PI 3.141592653589793
#define M_PI_F 3.141592653589793f
#define M_PI_2 1.5707963267948966
#define M_PI_2_F 1.5707963267948966f
#define M_PI_4 0.7853981633974483
#define M_PI_4_F 0.7853981633974483f
#define M_1_PI 0.3183098861837907
#define M_1_PI_F 0.3183098861837907f
#define M_2_PI 0.6366197723675814
#define M_2_PI_F 0.6366197723675814f
#define M_2_SQRTPI 1.1283791670955126
#define M_2_SQRTPI_F 1.1283791670955126f
#define M_SQRT2 1.4142135623730951
#define M_SQRT2_F 1.4142135623730951f
#define M_SQRT1_2 0.7071067811865476
#define M_SQRT1_2_F 0.7071067811865476f
