package io.accelport.conformance.internal.rules;

import static io.accelport.conformance.internal.rules.SubsetProgram.Word.exactly;

import io.accelport.conformance.internal.rules.SubsetProgram.Word;
import io.accelport.spi.kernel.KernelImage;
import io.accelport.spi.kernel.LaunchShape;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.IntBinaryOperator;
import java.util.stream.IntStream;

/** The programs for the portable subset's declarations, work-items, local memory, atomics and half-precision storage. */
public final class LanguagePrograms {
    private static final int BLOCK = 32;

    private LanguagePrograms() {}

    public static SubsetProgram declarations() {
        KernelImage image = KernelImage.ofPortable("""
                        typedef struct { uchar low; ushort middle; ulong high; } parts;
                        constant int PRIMES[] = {2, 3, 5, 7};
                        __constant float HALVES[2] = {0.5f, 1.5f};

                        int twice(int x) { return 2 * x; }
                        static inline uint first(const __global uint *words) { return words[0]; }
                        inline void bump(private int *a, __private int *b) { ++*a; ++*b; }

                        __kernel void declarations(global uint *restrict out, __global const uint *restrict in) {
                            private int a = COUNT;
                            __private int b = -NEGATIVE;
                            bump(&a, &b);
                            parts p = {(uchar)in[1], (ushort)in[1], (ulong)in[1] << 32};
                            bool wide = sizeof(long) == 8 && sizeof(ELEMENT) == 2;
                            out[0] = twice(a);
                            out[1] = b;
                            out[2] = PRIMES[first(in)];
                            out[3] = (uint)(HALVES[in[0] & 1] * SCALE);
                            out[4] = p.low + p.middle + (uint)(p.high >> 40);
                            out[5] = (uint)(LARGE >> 40);
                            out[6] = wide;
                        }
                        """)
                .withConstant("COUNT", 20)
                .withConstant("NEGATIVE", -3)
                .withConstant("SCALE", 4f)
                .withConstant("LARGE", 9L << 40)
                .withConstant("ELEMENT", "unsigned short");
        return new SubsetProgram(
                "declarations",
                image,
                LaunchShape.grid(1),
                List.of(3, 0x12345),
                List.of(
                        exactly("a helper's result", 42),
                        exactly("a negated constant plus one", 4),
                        exactly("an element of a constant array", 7),
                        exactly("a product with a float constant", 6),
                        exactly("the sum of a structure's fields", 0x45 + 0x2345 + 0x123),
                        exactly("the high part of a long constant", 9),
                        exactly("the check of the sizes of types", 1)));
    }

    public static SubsetProgram workItems() {
        int[] grid = {3, 2, 4};
        int[] block = {4, 3, 2};
        List<Word> output = new ArrayList<>();
        for (int item = 0; item < 12 * 6 * 8; item++) {
            int[] id = {item % 12, item / 12 % 6, item / 72};
            for (int axis = 0; axis < 3; axis++) {
                String of = "(" + axis + ") of work-item " + item;
                output.add(exactly("get_local_id" + of, id[axis] % block[axis]));
                output.add(exactly("get_group_id" + of, id[axis] / block[axis]));
                output.add(exactly("get_local_size" + of, block[axis]));
                output.add(exactly("get_num_groups" + of, grid[axis]));
                output.add(exactly("get_global_size" + of, grid[axis] * block[axis]));
            }
        }
        KernelImage image = KernelImage.ofPortable("""
                kernel void work_items(global uint *out, global const uint *in) {
                    size_t item = get_global_id(0) + 12 * (get_global_id(1) + 6 * get_global_id(2));
                    for (uint axis = 0; axis < in[0]; axis++) {
                        global uint *words = out + 15 * item + 5 * axis;
                        words[0] = get_local_id(axis);
                        words[1] = get_group_id(axis);
                        words[2] = get_local_size(axis);
                        words[3] = get_num_groups(axis);
                        words[4] = get_global_size(axis);
                    }
                }
                """);
        LaunchShape shape = LaunchShape.grid(grid[0], grid[1], grid[2]).withBlock(block[0], block[1], block[2]);
        return new SubsetProgram("work_items", image, shape, List.of(3), output);
    }

    public static SubsetProgram localMemory() {
        List<Integer> input = random(5 * BLOCK);
        List<Word> output = new ArrayList<>();
        for (int item = 0; item < input.size(); item++) {
            int start = item - item % BLOCK;
            int sum = input.subList(start, start + BLOCK).stream().reduce(0, Integer::sum);
            output.add(exactly("the block's sum from a local array, in work-item " + item, sum));
            output.add(exactly(
                    "a word from the launch's shared memory, in work-item " + item,
                    input.get(start + BLOCK - 1 - item % BLOCK)));
        }
        KernelImage image = KernelImage.ofPortable("""
                        void fold(local uint *sums, uint i, uint half_width) {
                            if (i < half_width) sums[i] += sums[i + half_width];
                        }

                        kernel void local_memory(global uint *out, local uint *mirror, global const uint *in) {
                            local uint sums[BLOCK];
                            __local uint total;
                            uint i = get_local_id(0);
                            sums[i] = mirror[BLOCK - 1 - i] = in[get_global_id(0)];
                            barrier(CLK_LOCAL_MEM_FENCE);
                            for (uint width = BLOCK / 2; width > 0; width /= 2) {
                                fold(sums, i, width);
                                barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
                            }
                            if (i == BLOCK - 1) total = sums[0];
                            mem_fence(CLK_LOCAL_MEM_FENCE);
                            barrier(CLK_LOCAL_MEM_FENCE);
                            out[2 * get_global_id(0)] = total;
                            out[2 * get_global_id(0) + 1] = mirror[i];
                        }
                        """).withConstant("BLOCK", BLOCK);
        LaunchShape shape = LaunchShape.grid(5).withBlock(BLOCK).withSharedBytes(BLOCK * Integer.BYTES);
        return new SubsetProgram("local_memory", image, shape, input, output);
    }

    public static SubsetProgram atomics() {
        int blocks = 64;
        List<Integer> input = random(blocks * BLOCK);
        int items = input.size();
        int sum = fold(input, 0, Integer::sum);
        KernelImage image = KernelImage.ofPortable("""
                kernel void atomics(global uint *out, global const uint *in) {
                    local int in_block;
                    volatile global int *signed_out = (volatile global int *)out;
                    uint i = get_global_id(0), word = in[i];
                    if (get_local_id(0) == 0) in_block = 0;
                    barrier(CLK_LOCAL_MEM_FENCE);
                    atomic_add(&in_block, (int)(word & 0xff));
                    barrier(CLK_LOCAL_MEM_FENCE);
                    if (get_local_id(0) == 0) atomic_add(signed_out, in_block);
                    atomic_add(out + 1, word);
                    atomic_sub(out + 2, word);
                    atomic_add(out + 4, atomic_inc(out + 3));
                    atomic_dec(signed_out + 5);
                    atomic_min(signed_out + 6, (int)word);
                    atomic_max(signed_out + 7, (int)word);
                    atomic_max(out + 8, word);
                    atomic_or(out + 9, 1u << (i % 20));
                    atomic_xor(out + 10, word);
                    if (atomic_cmpxchg(out + 11, 0u, 7u) == 0) atomic_inc(out + 12);
                    if (atomic_xchg(out + 13, 5u) == 0) atomic_inc(out + 14);
                    if (i == 0) {
                        atomic_xchg(out + 15, 0xf0f0u);
                        atomic_and(out + 15, 0xff00u);
                        atomic_min(out + 15, 0x80000000u);
                    }
                }
                """);
        return new SubsetProgram(
                "atomics",
                image,
                LaunchShape.grid(blocks).withBlock(BLOCK),
                input,
                List.of(
                        exactly("atomic_add on local memory", fold(input, 0, (all, word) -> all + (word & 0xff))),
                        exactly("atomic_add", sum),
                        exactly("atomic_sub", -sum),
                        exactly("atomic_inc", items),
                        exactly("the sum of what atomic_inc returned", items * (items - 1) / 2),
                        exactly("atomic_dec", -items),
                        exactly("the signed atomic_min", fold(input, 0, Math::min)),
                        exactly("the signed atomic_max", fold(input, 0, Math::max)),
                        exactly(
                                "the unsigned atomic_max",
                                fold(input, 0, (a, b) -> Integer.compareUnsigned(a, b) > 0 ? a : b)),
                        exactly("atomic_or", (1 << 20) - 1),
                        exactly("atomic_xor", fold(input, 0, (a, b) -> a ^ b)),
                        exactly("atomic_cmpxchg", 7),
                        exactly("the number of winners of atomic_cmpxchg", 1),
                        exactly("atomic_xchg", 5),
                        exactly("the number of winners of atomic_xchg", 1),
                        exactly("atomic_and and the unsigned atomic_min", 0xf000)));
    }

    public static SubsetProgram halves() {
        // Ordinary numbers, two ties that go to the even neighbour, the largest, an overflow, and two subnormals.
        float[] floats = {1, -2.5f, 1 + 0x1p-11f, 1 + 0x3p-11f, 65504, 1e6f, 0x1p-24f, -0x3p-24f};
        int[] bits = {0x3c00, 0xc100, 0x3c00, 0x3c02, 0x7bff, 0x7c00, 0x0001, 0x8003};
        float[] loaded = {1, -2.5f, 1, 1 + 0x1p-9f, 65504, Float.POSITIVE_INFINITY, 0x1p-24f, -0x3p-24f};
        List<Word> output = new ArrayList<>();
        for (int i = 0; i < floats.length; i++) {
            output.add(exactly("the bits from vstore_half of " + floats[i], bits[i]));
            output.add(exactly("the bits from vload_half of " + loaded[i], Float.floatToRawIntBits(loaded[i])));
        }
        // A half goes to the low end of a word that starts as zero.
        KernelImage image = KernelImage.ofPortable("""
                kernel void halves(global uint *out, global const uint *in) {
                    size_t i = get_global_id(0);
                    global half *stored = (global half *)out;
                    vstore_half(as_float(in[i]), 4 * i, stored);
                    out[2 * i + 1] = as_uint(vload_half(4 * i, stored));
                }
                """);
        List<Integer> input = IntStream.range(0, floats.length)
                .mapToObj(i -> Float.floatToRawIntBits(floats[i]))
                .toList();
        return new SubsetProgram("halves", image, LaunchShape.grid(floats.length), input, output);
    }

    static List<Integer> random(int count) {
        return new SplittableRandom(count).ints(count).boxed().toList();
    }

    private static int fold(List<Integer> words, int start, IntBinaryOperator step) {
        return words.stream().mapToInt(Integer::intValue).reduce(start, step);
    }
}
