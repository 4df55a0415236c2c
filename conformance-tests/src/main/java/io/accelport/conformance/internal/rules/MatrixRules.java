package io.accelport.conformance.internal.rules;

import io.accelport.conformance.internal.rig.Bench;
import io.accelport.conformance.internal.rig.Expect;
import io.accelport.conformance.internal.rig.Inapplicable;
import io.accelport.conformance.internal.rig.Rig;
import io.accelport.conformance.internal.rig.SlowStream;
import io.accelport.spi.BackendUnavailableException;
import io.accelport.spi.ElementType;
import io.accelport.spi.Handover;
import io.accelport.spi.kernel.Gemm;
import io.accelport.spi.kernel.MatrixProducts;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

final class MatrixRules {
    static final Chapter CHAPTER = Chapter.of(
            "Matrix products",
            new Rule(
                    "X1",
                    "The library has a name, the same each time, or `BackendUnavailableException` if it is missing",
                    MatrixRules::name),
            new Rule(
                    "X2",
                    "A product of any size and transposition is as accurate as single precision allows",
                    MatrixRules::accuracy),
            new Rule(
                    "X3",
                    "Leading dimensions are honoured, and what lies between the rows is left alone",
                    MatrixRules::leadingDimensions),
            new Rule("X4", "Alpha and beta scale, and a beta of 0 ignores a NaN in C", MatrixRules::factors),
            new Rule("X5", "A batch's matrices may be dense, apart, interleaved or shared", MatrixRules::batches),
            new Rule("X6", "A 16-bit type that the library supports is summed in single precision", MatrixRules::types),
            new Rule("X7", "A product runs in the order of its stream", MatrixRules::inOrder),
            new Rule("X8", "Several threads can queue products at once, also on one stream", MatrixRules::concurrent),
            new Rule(
                    "X9",
                    "A product that was queued before a handover completes, and the successor adopts its handle",
                    MatrixRules::handover));

    private static final Gemm SMALL = Gemm.of(5, 7, 3);

    private MatrixRules() {}

    /** A stream, and the library's handle for it. */
    record Queue(Rig rig, long stream, long handle) {
        static Queue on(Rig rig, long stream) {
            load(rig);
            long handle = products(rig).createHandle(0, stream);
            if (handle != 0) {
                rig.session().atEnd(() -> {
                    rig.device().settle();
                    products(rig).destroyHandle(0, handle);
                });
            }
            return new Queue(rig, stream, handle);
        }

        boolean accepts(Gemm gemm, long[] at) {
            return products(rig).supports(0, gemm.type()) && products(rig).accepts(0, gemm, at[0], at[1], at[2]);
        }

        /** Returns where the matrices are, once the library has accepted them. */
        long[] place(ProductCase product) {
            long[] at = product.placeOn(rig.device());
            if (!accepts(product.gemm(), at)) {
                throw new Inapplicable("The library does not take the " + product.gemm() + ".");
            }
            return at;
        }

        void multiply(Gemm gemm, long[] at) {
            products(rig).gemm(0, stream, handle, gemm, at[0], at[1], at[2]);
        }
    }

    private static MatrixProducts products(Rig rig) {
        return rig.capability(MatrixProducts.class);
    }

    private static String load(Rig rig) {
        products(rig);
        rig.device();
        try {
            return products(rig).library(0);
        } catch (BackendUnavailableException missing) {
            throw Inapplicable.here(String.valueOf(missing.getMessage()));
        }
    }

    private static void expectAll(Rig rig, Stream<ProductCase> cases) {
        load(rig);
        Queue queue = Queue.on(rig, rig.device().newStream());
        boolean any = false;
        for (ProductCase product : cases.toList()) {
            long[] at = product.placeOn(rig.device());
            if (queue.accepts(product.gemm(), at)) {
                queue.multiply(product.gemm(), at);
                product.expectResult(rig.device(), at[2]);
                any = true;
            }
        }
        if (!any) {
            throw new Inapplicable("The library takes none of this rule's products.");
        }
    }

    private static ProductCase signed(Gemm.Builder gemm) {
        return new ProductCase(gemm.build(), -1, 1);
    }

    private static Stream<Gemm.Builder> transpositions(int m, int n, int k) {
        return IntStream.range(0, 4).mapToObj(i -> Gemm.builder(m, n, k).transpose(i >= 2, i % 2 == 1));
    }

    private static void name(Rig rig) {
        String name = load(rig);
        Expect.that(!name.isBlank(), "a name for the library", "it is blank");
        Expect.same("the library's name", name, load(rig));
    }

    private static void accuracy(Rig rig) {
        int[][] sizes = {{1, 1, 1}, {5, 7, 3}, {1, 33, 20}, {33, 1, 20}, {9, 4, 1}, {32, 64, 16}, {131, 150, 140}};
        expectAll(
                rig,
                Stream.of(sizes)
                        .flatMap(size -> transpositions(size[0], size[1], size[2]))
                        .map(MatrixRules::signed));
    }

    private static void leadingDimensions(Rig rig) {
        expectAll(
                rig,
                Stream.of(transpositions(6, 10, 9), transpositions(1, 10, 9), transpositions(6, 1, 9))
                        .flatMap(each -> each)
                        .map(gemm -> signed(gemm.leadingDimensions(11, 17, 13))));
    }

    private static void factors(Rig rig) {
        float[][] factors = {{0.5f, 0}, {1, 1}, {-3, 0.25f}, {0, 2}};
        expectAll(
                rig,
                Stream.of(factors)
                        .flatMap(pair -> Stream.of(Gemm.builder(6, 10, 9), Gemm.builder(1, 10, 9))
                                .map(gemm -> signed(gemm.alpha(pair[0]).beta(pair[1])))));
    }

    private static void batches(Rig rig) {
        expectAll(
                rig,
                Stream.of(
                                Gemm.builder(5, 7, 3).batch(4),
                                Gemm.builder(5, 7, 3)
                                        .transpose(true, false)
                                        .beta(1)
                                        .batch(3, 20, 31, 41),
                                Gemm.builder(5, 7, 3).batch(3, 0, 21, 35),
                                Gemm.builder(5, 7, 3).batch(3, 15, 0, 35),
                                // The two products of attention, with three heads of 8 in each row.
                                Gemm.builder(6, 6, 8)
                                        .transpose(false, true)
                                        .leadingDimensions(24, 24, 6)
                                        .batch(3, 8, 8, 36),
                                Gemm.builder(6, 8, 6)
                                        .leadingDimensions(6, 24, 24)
                                        .batch(3, 36, 8, 8),
                                // Libraries have other code for matrices that fill their tiles.
                                Gemm.builder(64, 64, 32).batch(2, 2100, 2100, 4200),
                                Gemm.builder(128, 128, 128).batch(2, 17000, 17000, 17000))
                        .map(MatrixRules::signed));
    }

    private static void types(Rig rig) {
        expectAll(
                rig,
                Stream.of(ElementType.FLOAT16, ElementType.BFLOAT16)
                        .flatMap(type -> Stream.concat(
                                transpositions(6, 10, 9)
                                        .map(gemm -> signed(gemm.type(type)
                                                .alpha(2)
                                                .beta(-1)
                                                .batch(2))),
                                // A 16-bit sum of these stops growing long before the end.
                                Stream.of(new ProductCase(
                                        Gemm.builder(3, 2, 4000).type(type).build(), 0.5f, 1)))));
    }

    private static void inOrder(Rig rig) {
        load(rig);
        Bench device = rig.device();
        SlowStream slow = device.slowStream();
        Queue queue = Queue.on(rig, slow.handle());
        ProductCase product = new ProductCase(SMALL, -1, 1);
        long[] at = queue.place(product);
        // A library may compile on its first call, while the stream catches up.
        queue.multiply(SMALL, at);
        long margin = product.marginBytes();
        int bytesOfA = product.bytes(0).length;
        int bytesOfC = product.bytes(2).length;
        long late = device.blank(bytesOfA);
        long result = device.holding(product.bytes(2));
        long witness = device.blank(bytesOfC);
        device.copy(slow.delayed(), at[0] - margin, late, bytesOfA);
        queue.multiply(SMALL, new long[] {late + margin, at[1], result + margin});
        device.copy(slow.handle(), result, witness, bytesOfC);
        product.expectResult(device, witness + margin);
    }

    private static void concurrent(Rig rig) {
        load(rig);
        int threads = 4;
        int rounds = 5;
        List<Queue> queues = List.of(
                Queue.on(rig, rig.device().newStream()),
                Queue.on(rig, rig.device().newStream()));
        List<ProductCase> products = new ArrayList<>();
        List<long[]> places = new ArrayList<>();
        for (int i = 0; i < threads * rounds; i++) {
            products.add(signed(Gemm.builder(5 + i, 7, 3).beta(1)));
            places.add(queues.get(0).place(products.get(i)));
        }
        rig.onThreads(threads, thread -> {
            for (int i = thread; i < products.size(); i += threads) {
                queues.get(thread % 2).multiply(products.get(i).gemm(), places.get(i));
            }
        });
        for (int i = 0; i < products.size(); i++) {
            products.get(i).expectResult(rig.device(), places.get(i)[2]);
        }
    }

    private static void handover(Rig rig) {
        rig.capability(Handover.class);
        load(rig);
        SlowStream slow = rig.device().slowStream();
        Queue queue = Queue.on(rig, slow.handle());
        ProductCase product = new ProductCase(SMALL, -1, 1);
        long[] before = queue.place(product);
        long[] after = queue.place(product);
        slow.delayed();
        queue.multiply(SMALL, before);
        HandoverRules.handOver(rig);
        load(rig);
        queue.multiply(SMALL, after);
        product.expectResult(rig.device(), before[2]);
        product.expectResult(rig.device(), after[2]);
    }
}
