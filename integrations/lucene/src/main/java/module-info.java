/** Exact vector search for Lucene on any device. */
module io.accelport.lucene {
    requires static com.google.auto.service;
    requires static org.jspecify;
    requires transitive io.accelport.runtime;
    requires transitive org.apache.lucene.core;
    requires org.slf4j;

    exports io.accelport.lucene;

    provides org.apache.lucene.codecs.KnnVectorsFormat with
            io.accelport.lucene.AccelportVectorsFormat;
}
