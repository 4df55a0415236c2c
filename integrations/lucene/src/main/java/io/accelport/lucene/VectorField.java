package io.accelport.lucene;

import java.io.IOException;
import org.apache.lucene.codecs.hnsw.FlatVectorsReader;
import org.apache.lucene.index.FieldInfo;
import org.apache.lucene.index.VectorEncoding;
import org.apache.lucene.index.VectorSimilarityFunction;
import org.apache.lucene.util.hnsw.RandomAccessVectorValues;

/** The vectors of one field in one open segment, as they are on disk. Caches know it by its identity. */
final class VectorField {
    /** Reads vectors by their ordinal, for one thread. Each call overwrites the array of the one before. */
    interface Vectors {
        float[] get(int ordinal) throws IOException;
    }

    private final String segment;
    private final FieldInfo info;
    private final FlatVectorsReader files;
    private volatile int size = -1;
    private volatile boolean closed;

    VectorField(String segment, FieldInfo info, FlatVectorsReader files) {
        this.segment = segment;
        this.info = info;
        this.files = files;
    }

    int dimension() {
        return info.getVectorDimension();
    }

    VectorEncoding encoding() {
        return info.getVectorEncoding();
    }

    VectorSimilarityFunction similarity() {
        return info.getVectorSimilarityFunction();
    }

    int size() throws IOException {
        if (size < 0) {
            size = encoding() == VectorEncoding.BYTE
                    ? files.getByteVectorValues(info.name).size()
                    : files.getFloatVectorValues(info.name).size();
        }
        return size;
    }

    Vectors open() throws IOException {
        if (encoding() == VectorEncoding.FLOAT32) {
            return ((RandomAccessVectorValues.Floats) files.getFloatVectorValues(info.name))::vectorValue;
        }
        RandomAccessVectorValues.Bytes bytes = (RandomAccessVectorValues.Bytes) files.getByteVectorValues(info.name);
        float[] widened = new float[dimension()];
        return ordinal -> widen(bytes.vectorValue(ordinal), widened);
    }

    static float[] widen(byte[] vector, float[] target) {
        for (int i = 0; i < vector.length; i++) {
            target[i] = vector[i];
        }
        return target;
    }

    void markClosed() {
        closed = true;
    }

    boolean isClosed() {
        return closed;
    }

    @Override
    public String toString() {
        return "field '" + info.name + "' of segment " + segment;
    }
}
