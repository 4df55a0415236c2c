/* The built-in names of CUDA that the prelude uses, for an ordinary C++ compiler. Blocks run one after another. */
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include <thread>
#include <vector>

#define __global__
#define __device__
#define __shared__ static

struct Axes { unsigned x, y, z; };
static thread_local Axes threadIdx, blockIdx;
static Axes blockDim, gridDim;
static pthread_barrier_t block_barrier;

static void __syncthreads() { pthread_barrier_wait(&block_barrier); }
static void __threadfence() { __sync_synchronize(); }
static void __threadfence_block() { __sync_synchronize(); }

template <class T, class Change> static T update(T *at, Change change) {
    T old = *at, changed;
    do changed = change(old);
    while (!__atomic_compare_exchange(at, &old, &changed, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST));
    return old;
}
#define ATOMIC(name, result) \
    template <class T> static T name(T *at, T value) { return update(at, [=](T old) { return (T)(result); }); }
ATOMIC(atomicAdd, old + value) ATOMIC(atomicSub, old - value) ATOMIC(atomicExch, value)
ATOMIC(atomicMin, old < value ? old : value) ATOMIC(atomicMax, old > value ? old : value)
ATOMIC(atomicAnd, old & value) ATOMIC(atomicOr, old | value) ATOMIC(atomicXor, old ^ value)
template <class T> static T atomicCAS(T *at, T expected, T value) {
    return update(at, [=](T old) { return old == expected ? value : old; });
}

/* Newer C libraries declare some of these themselves. */
#define rsqrt cuda_rsqrt
#define rsqrtf cuda_rsqrtf
#define sinpi cuda_sinpi
#define sinpif cuda_sinpif
#define cospi cuda_cospi
#define cospif cuda_cospif
#define BOTH(name, result) static double name(double x) { return result; } static float name##f(float x) { return result; }
BOTH(cuda_rsqrt, 1 / sqrt(x)) BOTH(cuda_sinpi, sin(M_PI * x)) BOTH(cuda_cospi, cos(M_PI * x))
#define __sinf ::sinf
#define __cosf ::cosf
#define __expf ::expf
#define __logf ::logf

static float __int_as_float(int bits) { return __builtin_bit_cast(float, bits); }
static int __popc(unsigned x) { return __builtin_popcount(x); }
static int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
static int __clz(int x) { return x ? __builtin_clz(x) : 32; }
static int __clzll(long long x) { return x ? __builtin_clzll(x) : 64; }
static long long __mul64hi(long long x, long long y) { return (__int128)x * y >> 64; }
static unsigned long long __umul64hi(unsigned long long x, unsigned long long y) { return (unsigned __int128)x * y >> 64; }

namespace accelport { alignas(16) unsigned char launch_shared_memory[48 << 10]; }

static Axes place(unsigned index, Axes of) { return {index % of.x, index / of.x % of.y, index / of.x / of.y}; }

/* Gives the kernel the words of standard input, and prints the words that it wrote. */
static int run(void (*kernel)(unsigned *, const unsigned *), Axes grid, Axes block, size_t in_words, size_t out_words) {
    std::vector<unsigned> in(in_words), out(out_words);
    if (fread(in.data(), sizeof(unsigned), in_words, stdin) != in_words) return 1;
    gridDim = grid;
    blockDim = block;
    unsigned threads = block.x * block.y * block.z;
    pthread_barrier_init(&block_barrier, nullptr, threads);
    std::vector<std::thread> running;
    for (unsigned thread = 0; thread < threads; thread++) {
        running.emplace_back([&, thread] {
            threadIdx = place(thread, block);
            for (unsigned index = 0; index < grid.x * grid.y * grid.z; index++) {
                blockIdx = place(index, grid);
                kernel(out.data(), in.data());
                __syncthreads();
            }
        });
    }
    for (std::thread &thread : running) thread.join();
    return fwrite(out.data(), sizeof(unsigned), out_words, stdout) != out_words;
}
