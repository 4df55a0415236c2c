package io.accelport.lucene;

import static io.accelport.lucene.Index.gaussian;
import static org.apache.lucene.index.VectorEncoding.FLOAT32;
import static org.apache.lucene.index.VectorSimilarityFunction.COSINE;
import static org.assertj.core.api.Assertions.assertThat;

import io.accelport.runtime.Accelport;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.lucene.document.Document;
import org.apache.lucene.document.Field;
import org.apache.lucene.document.StringField;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.index.IndexWriter;
import org.apache.lucene.index.Term;
import org.apache.lucene.index.VectorEncoding;
import org.apache.lucene.index.VectorSimilarityFunction;
import org.apache.lucene.search.FloatVectorSimilarityQuery;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.TermQuery;
import org.apache.lucene.search.TopKnnCollector;
import org.apache.lucene.search.join.DiversifyingChildrenFloatKnnVectorQuery;
import org.apache.lucene.search.join.QueryBitSetProducer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Searches on a device give the very hits and scores that Lucene's own scorer does. */
class ExactSearchTest {
    private final Random random = new Random(8);
    private Accelport port;
    private DeviceVectorCache cache;

    String device() {
        return "host:0";
    }

    @BeforeEach
    void installCache() {
        port = Accelport.open();
        cache = DeviceVectorCache.builder(port)
                .device(port.device(device()))
                .minVectors(0)
                .largestBuffer(128 << 10)
                .install();
    }

    @AfterEach
    void checkThatTheDeviceServed() {
        try (Accelport closing = port;
                DeviceVectorCache used = cache) {
            assertThat(used.deviceSearches()).isPositive();
            assertThat(used.residentBytes()).isZero();
        }
    }

    static Stream<Arguments> fields() {
        return Stream.of(VectorEncoding.values())
                .flatMap(encoding -> Stream.of(VectorSimilarityFunction.values())
                        .map(similarity -> Arguments.of(encoding, similarity)));
    }

    @ParameterizedTest
    @MethodSource("fields")
    void filtersDeletionsAndDocumentsWithoutAVectorAreHonoured(
            VectorEncoding encoding, VectorSimilarityFunction similarity) throws IOException {
        try (Index index = new Index(encoding, similarity)) {
            index.addSegment(4500, i -> gaussian(random, 37))
                    .addSegment(700, i -> i % 3 == 0 ? null : gaussian(random, 37))
                    .addSegment(1, i -> gaussian(random, 37))
                    .delete(4000, 4700);
            try (DirectoryReader reader = index.open()) {
                for (int k : new int[] {1, 10, 300, 6000}) {
                    index.assertExact(reader, gaussian(random, 37), k);
                    index.assertExactAmong(reader, gaussian(random, 37), k, 1000, 5000);
                }
                assertThat(cache.fallbackSearches()).isZero();
                index.assertExactAmong(reader, gaussian(random, 37), 5, 100, 130);
                assertThat(cache.fallbackSearches()).isOne();
            }
        }
    }

    @Test
    void aCoreThatTakesSeveralTilesOfOneLaunchBoundsEach() throws IOException {
        try (Index index = new Index(FLOAT32, VectorSimilarityFunction.COSINE)
                        .addSegment(20_000, i -> gaussian(random, 4));
                DirectoryReader reader = index.open()) {
            index.assertExact(reader, gaussian(random, 4), 50);
            assertThat(cache.fallbackSearches()).isZero();
        }
    }

    @ParameterizedTest
    @EnumSource
    void vectorsThatRoundingCannotTellApartAreRankedExactly(VectorSimilarityFunction similarity) throws IOException {
        float[] centre = gaussian(random, 16);
        float[] other = gaussian(random, 16);
        for (Supplier<float[]> kind : List.<Supplier<float[]>>of(
                () -> centre,
                () -> mix(centre, 1, 1e-6f),
                () -> mix(centre, 1000, 1),
                () -> mix(random.nextBoolean() ? centre : other, 1, 1e-3f),
                () -> mix(centre, 0, 1e-12f),
                () -> mix(centre, 0, (float) Math.pow(10, random.nextInt(35) - 18)))) {
            try (Index index = new Index(FLOAT32, similarity).addSegment(600, i -> kind.get());
                    DirectoryReader reader = index.open()) {
                for (int query = 0; query < 4; query++) {
                    index.assertExact(reader, kind.get(), 7);
                    index.assertExact(reader, gaussian(random, 16), 7);
                }
            }
        }
    }

    private float[] mix(float[] centre, float weight, float noise) {
        float[] vector = gaussian(random, centre.length);
        for (int i = 0; i < vector.length; i++) {
            vector[i] = weight * centre[i] + noise * vector[i];
        }
        return vector;
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4096})
    void theSumsFitAnIntAtEveryDimension(int dimension) throws IOException {
        float[][] corners = new float[2][dimension];
        Arrays.fill(corners[0], 1);
        Arrays.fill(corners[1], -1);
        try (Index index = new Index(FLOAT32, VectorSimilarityFunction.MAXIMUM_INNER_PRODUCT)
                        .addSegment(40, i -> mix(corners[i % 2], 1, 0.01f));
                DirectoryReader reader = index.open()) {
            index.assertExact(reader, corners[0], 3);
            index.assertExact(reader, corners[1], 3);
        }
    }

    @ParameterizedTest
    @EnumSource
    void fewVectorsAreReadAgainEvenIfAllAreAlike(VectorSimilarityFunction similarity) throws IOException {
        float[] centre = gaussian(random, 64);
        AtomicInteger scored = new AtomicInteger();
        TopKnnCollector counting = new TopKnnCollector(10, Integer.MAX_VALUE) {
            @Override
            public boolean collect(int document, float score) {
                scored.incrementAndGet();
                return super.collect(document, score);
            }
        };
        try (Index index = new Index(FLOAT32, similarity).addSegment(5000, i -> mix(centre, 0.9f, 0.1f));
                DirectoryReader reader = index.open()) {
            reader.leaves().get(0).reader().searchNearestVectors(Index.FIELD, mix(centre, 0.9f, 0.1f), counting, null);
        }

        assertThat(counting.visitedCount()).isEqualTo(5000);
        assertThat(scored.get()).isBetween(10, 150);
    }

    @Test
    void aThresholdQueryFindsEveryVectorAboveIt() throws IOException {
        float[] target = gaussian(random, 24);
        try (Index index = new Index(FLOAT32, COSINE).addSegment(3000, i -> gaussian(random, 24));
                DirectoryReader reader = index.open()) {
            List<Index.Hit> best = index.exactHits(reader, target, 50, 0, 3000);
            Query query = new FloatVectorSimilarityQuery(
                    Index.FIELD, target, best.get(49).score());

            assertThat(Index.hits(reader, query, 3000)).isEqualTo(best);
        }
    }

    @Test
    void aJoinFindsTheBestChildOfEachOfTheBestParents() throws IOException {
        float[] target = gaussian(random, 24);
        try (Index index = new Index(FLOAT32, COSINE)) {
            try (IndexWriter writer = index.writer()) {
                for (int family = 0; family < 20; family++) {
                    List<Document> block = new ArrayList<>();
                    for (int child = 0; child < 50; child++) {
                        block.add(index.document(child < 49 ? gaussian(random, 24) : null));
                    }
                    block.get(49).add(new StringField("kind", "parent", Field.Store.NO));
                    writer.addDocuments(block);
                }
            }
            try (DirectoryReader reader = index.open()) {
                Query query = new DiversifyingChildrenFloatKnnVectorQuery(
                        Index.FIELD,
                        target,
                        null,
                        12,
                        new QueryBitSetProducer(new TermQuery(new Term("kind", "parent"))));
                List<Integer> parents = index.exactHits(reader, target, 1000, 0, 1000).stream()
                        .map(hit -> hit.document() / 50)
                        .distinct()
                        .limit(12)
                        .toList();

                assertThat(Index.hits(reader, query, 12))
                        .map(hit -> hit.document() / 50)
                        .isEqualTo(parents);
            }
        }
    }
}
