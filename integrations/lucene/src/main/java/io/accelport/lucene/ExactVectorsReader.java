package io.accelport.lucene;

import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import org.apache.lucene.codecs.KnnVectorsReader;
import org.apache.lucene.codecs.hnsw.FlatVectorsReader;
import org.apache.lucene.index.ByteVectorValues;
import org.apache.lucene.index.FieldInfo;
import org.apache.lucene.index.FloatVectorValues;
import org.apache.lucene.index.SegmentReadState;
import org.apache.lucene.index.VectorEncoding;
import org.apache.lucene.search.KnnCollector;
import org.apache.lucene.store.Directory;
import org.apache.lucene.util.Bits;
import org.apache.lucene.util.hnsw.RandomVectorScorer;
import org.jspecify.annotations.Nullable;

/** Reads one segment. Only a search touches the device, so merges and integrity checks take none of its memory. */
final class ExactVectorsReader extends KnnVectorsReader {
    private final FlatVectorsReader files;
    private final Directory directory;
    private final int documents;
    private final Map<String, VectorField> fields = new HashMap<>();

    ExactVectorsReader(SegmentReadState state, FlatVectorsReader files) {
        this.files = files;
        directory = state.segmentInfo.dir;
        documents = state.segmentInfo.maxDoc();
        for (FieldInfo info : state.fieldInfos) {
            if (info.hasVectorValues()) {
                fields.put(info.name, new VectorField(state.segmentInfo.name, info, files));
            }
        }
    }

    @Override
    public void search(String name, float[] target, KnnCollector collector, @Nullable Bits accepted)
            throws IOException {
        VectorField field = searchable(name, VectorEncoding.FLOAT32, collector);
        if (field != null) {
            search(field, target, files.getRandomVectorScorer(name, target), collector, accepted);
        }
    }

    @Override
    public void search(String name, byte[] target, KnnCollector collector, @Nullable Bits accepted) throws IOException {
        VectorField field = searchable(name, VectorEncoding.BYTE, collector);
        if (field != null) {
            float[] widened = VectorField.widen(target, new float[target.length]);
            search(field, widened, files.getRandomVectorScorer(name, target), collector, accepted);
        }
    }

    private @Nullable VectorField searchable(String name, VectorEncoding encoding, KnnCollector collector)
            throws IOException {
        VectorField field = fields.get(name);
        return field != null && field.encoding() == encoding && collector.k() > 0 && field.size() > 0 ? field : null;
    }

    private void search(
            VectorField field,
            float[] target,
            RandomVectorScorer scorer,
            KnnCollector collector,
            @Nullable Bits accepted)
            throws IOException {
        boolean everyDocumentHasOne = scorer.maxOrd() == documents;
        Scan scan = new Scan(scorer, collector, everyDocumentHasOne ? accepted : scorer.getAcceptOrds(accepted));
        DeviceVectorCache cache = InstalledCaches.serving(directory);
        if (cache == null) {
            scan.finish();
        } else {
            cache.search(field, target, scan);
        }
    }

    @Override
    public FloatVectorValues getFloatVectorValues(String name) throws IOException {
        return files.getFloatVectorValues(name);
    }

    @Override
    public ByteVectorValues getByteVectorValues(String name) throws IOException {
        return files.getByteVectorValues(name);
    }

    @Override
    public void checkIntegrity() throws IOException {
        files.checkIntegrity();
    }

    @Override
    public long ramBytesUsed() {
        return files.ramBytesUsed();
    }

    @Override
    public void close() throws IOException {
        try (files) {
            fields.values().forEach(VectorField::markClosed);
            InstalledCaches.all().forEach(cache -> fields.values().forEach(cache::forget));
        }
    }
}
