package io.accelport.examples.search;

import dev.langchain4j.data.embedding.Embedding;
import dev.langchain4j.data.segment.TextSegment;
import dev.langchain4j.model.embedding.EmbeddingModel;
import io.accelport.lucene.AccelportVectorsFormat;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.lucene.codecs.KnnVectorsFormat;
import org.apache.lucene.codecs.lucene912.Lucene912Codec;
import org.apache.lucene.document.Document;
import org.apache.lucene.document.KnnFloatVectorField;
import org.apache.lucene.document.StoredField;
import org.apache.lucene.index.IndexWriter;
import org.apache.lucene.index.IndexWriterConfig;
import org.apache.lucene.index.VectorSimilarityFunction;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.search.KnnFloatVectorQuery;
import org.apache.lucene.search.ScoreDoc;
import org.apache.lucene.search.SearcherManager;
import org.apache.lucene.store.ByteBuffersDirectory;
import org.apache.lucene.util.IOUtils;

/** An index in memory. But for the choice of the vector format, it is plain LangChain4j and Lucene. */
final class PassageIndex implements Closeable {
    /** @param similarity the cosine between the question's vector and the passage's */
    record Hit(Passage passage, float similarity) {}

    private static final KnnVectorsFormat FORMAT = new AccelportVectorsFormat();

    private final EmbeddingModel model;
    private final IndexWriter writer;
    private final SearcherManager searchers;

    PassageIndex(EmbeddingModel model) throws IOException {
        this.model = model;
        writer = new IndexWriter(new ByteBuffersDirectory(), new IndexWriterConfig().setCodec(new Lucene912Codec() {
                    @Override
                    public KnnVectorsFormat getKnnVectorsFormatForField(String field) {
                        return FORMAT;
                    }
                }));
        searchers = new SearcherManager(writer, null);
    }

    void add(List<Passage> passages) throws IOException {
        List<TextSegment> texts =
                passages.stream().map(Passage::withTitle).map(TextSegment::from).toList();
        List<Embedding> vectors = model.embedAll(texts).content();
        for (int i = 0; i < passages.size(); i++) {
            Passage passage = passages.get(i);
            writer.addDocument(List.of(
                    new KnnFloatVectorField("vector", vectors.get(i).vector(), VectorSimilarityFunction.DOT_PRODUCT),
                    new StoredField("file", passage.file().toString()),
                    new StoredField("line", passage.line()),
                    new StoredField("text", passage.text())));
        }
    }

    List<Hit> search(String question, int count) throws IOException {
        float[] vector = model.embed(question).content().vector();
        searchers.maybeRefreshBlocking();
        IndexSearcher searcher = searchers.acquire();
        try {
            List<Hit> hits = new ArrayList<>();
            for (ScoreDoc hit : searcher.search(new KnnFloatVectorQuery("vector", vector, count), count).scoreDocs) {
                Document stored = searcher.storedFields().document(hit.doc);
                int line = stored.getField("line").numericValue().intValue();
                // Lucene's score is (1 + cosine) / 2.
                hits.add(
                        new Hit(new Passage(Path.of(stored.get("file")), line, stored.get("text")), 2 * hit.score - 1));
            }
            return hits;
        } finally {
            searchers.release(searcher);
        }
    }

    @Override
    public void close() throws IOException {
        IOUtils.close(searchers, writer::rollback, writer.getDirectory());
    }
}
