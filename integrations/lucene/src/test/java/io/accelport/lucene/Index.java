package io.accelport.lucene;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.function.IntFunction;
import org.apache.lucene.codecs.Codec;
import org.apache.lucene.codecs.KnnVectorsFormat;
import org.apache.lucene.codecs.lucene912.Lucene912Codec;
import org.apache.lucene.document.Document;
import org.apache.lucene.document.Field;
import org.apache.lucene.document.IntPoint;
import org.apache.lucene.document.KnnByteVectorField;
import org.apache.lucene.document.KnnFloatVectorField;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.index.IndexWriter;
import org.apache.lucene.index.IndexWriterConfig;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.index.NoMergePolicy;
import org.apache.lucene.index.VectorEncoding;
import org.apache.lucene.index.VectorSimilarityFunction;
import org.apache.lucene.search.DocIdSetIterator;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.search.KnnByteVectorQuery;
import org.apache.lucene.search.KnnFloatVectorQuery;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.VectorScorer;
import org.apache.lucene.store.ByteBuffersDirectory;
import org.apache.lucene.store.Directory;
import org.apache.lucene.util.Bits;

/** An index in memory, and the hits that Lucene's own scorer gives for it. A document's point is its number. */
final class Index implements AutoCloseable {
    static final String FIELD = "vector";
    static final String NUMBER = "number";

    record Hit(int document, float score) {}

    final Directory directory = new ByteBuffersDirectory();
    private final VectorEncoding encoding;
    private final VectorSimilarityFunction similarity;
    private int documents;

    Index(VectorEncoding encoding, VectorSimilarityFunction similarity) {
        this.encoding = encoding;
        this.similarity = similarity;
    }

    static Codec codec() {
        return new Lucene912Codec() {
            private final KnnVectorsFormat vectors = new AccelportVectorsFormat();

            @Override
            public KnnVectorsFormat getKnnVectorsFormatForField(String field) {
                return vectors;
            }
        };
    }

    static float[] gaussian(Random random, int dimension) {
        float[] vector = new float[dimension];
        for (int i = 0; i < dimension; i++) {
            vector[i] = (float) (random.nextGaussian() / Math.sqrt(dimension));
        }
        return vector;
    }

    IndexWriter writer() throws IOException {
        return new IndexWriter(
                directory,
                new IndexWriterConfig()
                        .setCodec(codec())
                        .setRAMBufferSizeMB(256)
                        .setMergePolicy(NoMergePolicy.INSTANCE));
    }

    /** A null vector makes a document without one. */
    Index addSegment(int count, IntFunction<float[]> vectors) throws IOException {
        try (IndexWriter writer = writer()) {
            for (int i = 0; i < count; i++) {
                writer.addDocument(document(vectors.apply(i)));
            }
        }
        return this;
    }

    Document document(float[] vector) {
        Document document = new Document();
        document.add(new IntPoint(NUMBER, documents++));
        if (vector != null) {
            document.add(field(vector));
        }
        return document;
    }

    private Field field(float[] vector) {
        return encoding == VectorEncoding.BYTE
                ? new KnnByteVectorField(FIELD, narrow(vector), similarity)
                : new KnnFloatVectorField(FIELD, vector, similarity);
    }

    private static byte[] narrow(float[] vector) {
        byte[] bytes = new byte[vector.length];
        for (int i = 0; i < bytes.length; i++) {
            bytes[i] = (byte) Math.max(-128, Math.min(127, Math.round(vector[i] * 300)));
        }
        return bytes;
    }

    void delete(int first, int last) throws IOException {
        try (IndexWriter writer = writer()) {
            writer.deleteDocuments(IntPoint.newRangeQuery(NUMBER, first, last));
        }
    }

    DirectoryReader open() throws IOException {
        return DirectoryReader.open(directory);
    }

    void assertExact(DirectoryReader reader, float[] target, int k) throws IOException {
        assertThat(hits(reader, query(target, k, null), k))
                .isEqualTo(exactHits(reader, target, k, 0, Integer.MAX_VALUE));
    }

    void assertExactAmong(DirectoryReader reader, float[] target, int k, int first, int last) throws IOException {
        assertThat(hits(reader, query(target, k, IntPoint.newRangeQuery(NUMBER, first, last)), k))
                .isEqualTo(exactHits(reader, target, k, first, last));
    }

    private Query query(float[] target, int k, Query filter) {
        return encoding == VectorEncoding.BYTE
                ? new KnnByteVectorQuery(FIELD, narrow(target), k, filter)
                : new KnnFloatVectorQuery(FIELD, target, k, filter);
    }

    static List<Hit> hits(DirectoryReader reader, Query query, int k) throws IOException {
        return Arrays.stream(new IndexSearcher(reader).search(query, k).scoreDocs)
                .map(hit -> new Hit(hit.doc, hit.score))
                .toList();
    }

    List<Hit> exactHits(DirectoryReader reader, float[] target, int k, int first, int last) throws IOException {
        List<Hit> all = new ArrayList<>();
        for (LeafReaderContext leaf : reader.leaves()) {
            VectorScorer scorer = encoding == VectorEncoding.BYTE
                    ? leaf.reader().getByteVectorValues(FIELD).scorer(narrow(target))
                    : leaf.reader().getFloatVectorValues(FIELD).scorer(target);
            Bits live = leaf.reader().getLiveDocs();
            DocIdSetIterator each = scorer.iterator();
            for (int doc = each.nextDoc(); doc != DocIdSetIterator.NO_MORE_DOCS; doc = each.nextDoc()) {
                int number = leaf.docBase + doc;
                if ((live == null || live.get(doc)) && number >= first && number <= last) {
                    all.add(new Hit(number, scorer.score()));
                }
            }
        }
        return all.stream()
                .sorted(Comparator.comparing(Hit::score).reversed().thenComparing(Hit::document))
                .limit(k)
                .toList();
    }

    @Override
    public void close() throws IOException {
        directory.close();
    }
}
