package io.accelport.lucene;

import com.google.auto.service.AutoService;
import java.io.IOException;
import org.apache.lucene.codecs.KnnVectorsFormat;
import org.apache.lucene.codecs.KnnVectorsReader;
import org.apache.lucene.codecs.KnnVectorsWriter;
import org.apache.lucene.codecs.hnsw.FlatVectorScorerUtil;
import org.apache.lucene.codecs.hnsw.FlatVectorsFormat;
import org.apache.lucene.codecs.lucene99.Lucene99FlatVectorsFormat;
import org.apache.lucene.index.SegmentReadState;
import org.apache.lucene.index.SegmentWriteState;

/**
 * A vector format whose searches are exact, and run on the device of a {@link DeviceVectorCache}. Without a cache they
 * give the same results on the calling thread. It writes Lucene's flat vector files and no graph, so indexing needs no
 * device.
 *
 * @since 0.2
 */
@AutoService(KnnVectorsFormat.class)
public final class AccelportVectorsFormat extends KnnVectorsFormat {
    /** Indexes store this name. Files of another layout would get another number. */
    private static final String NAME = "AccelportExact1";

    private static final int MOST_DIMENSIONS = 4096;

    private final FlatVectorsFormat files =
            new Lucene99FlatVectorsFormat(FlatVectorScorerUtil.getLucene99FlatVectorsScorer());

    /** Creates the format. It has no settings, because Lucene creates its own instance to read an index. */
    public AccelportVectorsFormat() {
        super(NAME);
    }

    @Override
    public KnnVectorsWriter fieldsWriter(SegmentWriteState state) throws IOException {
        return files.fieldsWriter(state);
    }

    @Override
    public KnnVectorsReader fieldsReader(SegmentReadState state) throws IOException {
        return new ExactVectorsReader(state, files.fieldsReader(state));
    }

    /** Returns 4096. */
    @Override
    public int getMaxDimensions(String fieldName) {
        return MOST_DIMENSIONS;
    }

    @Override
    public String toString() {
        return NAME;
    }
}
