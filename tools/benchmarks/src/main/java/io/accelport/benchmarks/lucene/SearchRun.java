package io.accelport.benchmarks.lucene;

import io.accelport.benchmarks.harness.Cost;
import io.accelport.lucene.AccelportVectorsFormat;
import io.accelport.lucene.DeviceVectorCache;
import io.accelport.runtime.Accelport;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.apache.lucene.codecs.KnnVectorsFormat;
import org.apache.lucene.codecs.lucene912.Lucene912Codec;
import org.apache.lucene.document.KnnFloatVectorField;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.index.IndexWriter;
import org.apache.lucene.index.IndexWriterConfig;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.index.VectorSimilarityFunction;
import org.apache.lucene.search.DocIdSetIterator;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.search.KnnFloatVectorQuery;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.TopDocs;
import org.apache.lucene.search.knn.KnnCollectorManager;
import org.apache.lucene.store.Directory;
import org.apache.lucene.store.MMapDirectory;
import org.apache.lucene.util.Bits;
import org.apache.lucene.util.IOUtils;
import org.apache.lucene.util.VectorUtil;

/** Takes a device. Prints the nanoseconds of a query on the device, and then those of Lucene's exact search. */
public final class SearchRun {
    static final int VECTORS = 100_000;
    static final int HITS = 10;

    private static final int DIMENSION = 384;
    private static final int WARM_UP_QUERIES = 40;
    private static final int QUERIES = 61;
    private static final String FIELD = "vector";

    private SearchRun() {}

    public static void main(String[] device) throws IOException {
        Random random = new Random(1);
        Path folder = Files.createTempDirectory("accelport-search");
        try (Accelport port = Accelport.open();
                DeviceVectorCache cache = DeviceVectorCache.builder(port)
                        .device(port.device(device[0]))
                        .install();
                Directory directory = new MMapDirectory(folder);
                DirectoryReader reader = index(directory, random)) {
            IndexSearcher searcher = new IndexSearcher(reader);
            List<Cost> ours = new ArrayList<>();
            List<Cost> theirs = new ArrayList<>();
            for (int query = 0; query < WARM_UP_QUERIES + QUERIES; query++) {
                float[] target = unitVector(random);
                String hits = time(searcher, new KnnFloatVectorQuery(FIELD, target, HITS), ours);
                if (!hits.equals(time(searcher, new ExactQuery(target), theirs))) {
                    throw new IllegalStateException("The two sides give query " + query + " different hits.");
                }
            }
            if (cache.fallbackSearches() > 0 || cache.deviceSearches() != ours.size()) {
                throw new IllegalStateException(device[0] + " did not serve exactly one side's searches.");
            }
            for (List<Cost> side : List.of(ours, theirs)) {
                System.out.println(Cost.medianOf(side.subList(WARM_UP_QUERIES, side.size()))
                        .nanos());
            }
        } finally {
            IOUtils.rm(folder);
        }
    }

    private static DirectoryReader index(Directory directory, Random random) throws IOException {
        KnnVectorsFormat format = new AccelportVectorsFormat();
        IndexWriterConfig oneSegment = new IndexWriterConfig()
                .setRAMBufferSizeMB(1024)
                .setCodec(new Lucene912Codec() {
                    @Override
                    public KnnVectorsFormat getKnnVectorsFormatForField(String field) {
                        return format;
                    }
                });
        try (IndexWriter writer = new IndexWriter(directory, oneSegment)) {
            for (int i = 0; i < VECTORS; i++) {
                writer.addDocument(List.of(
                        new KnnFloatVectorField(FIELD, unitVector(random), VectorSimilarityFunction.DOT_PRODUCT)));
            }
        }
        return DirectoryReader.open(directory);
    }

    private static float[] unitVector(Random random) {
        float[] vector = new float[DIMENSION];
        for (int i = 0; i < DIMENSION; i++) {
            vector[i] = random.nextFloat() - 0.5f;
        }
        return VectorUtil.l2normalize(vector);
    }

    private static String time(IndexSearcher searcher, Query query, List<Cost> costs) throws IOException {
        long start = System.nanoTime();
        TopDocs hits = searcher.search(query, HITS);
        costs.add(Cost.ofNanos((double) (System.nanoTime() - start)));
        return Arrays.toString(hits.scoreDocs);
    }

    /** Takes the path that Lucene takes for a narrow filter, which reads the flat files and calls nothing of Accelport's. */
    private static final class ExactQuery extends KnnFloatVectorQuery {
        ExactQuery(float[] target) {
            super(FIELD, target, HITS);
        }

        @Override
        protected TopDocs approximateSearch(
                LeafReaderContext segment, Bits accepted, int visitLimit, KnnCollectorManager collectors)
                throws IOException {
            return exactSearch(segment, DocIdSetIterator.all(segment.reader().maxDoc()), null);
        }
    }
}
