/**
 * Exact vector search for Lucene. Write an index with {@link io.accelport.lucene.AccelportVectorsFormat}, and install a
 * {@link io.accelport.lucene.DeviceVectorCache} to search it on a device.
 *
 * <p>The device holds each vector in one byte for each dimension. From those bytes it computes, for every vector, a
 * similarity that the true one cannot exceed. Lucene's own scorer then scores the few vectors whose bound is competitive.
 * So hits and scores are those of Lucene's exact search, whichever device serves.
 *
 * @since 0.2
 */
@NullMarked
package io.accelport.lucene;

import org.jspecify.annotations.NullMarked;
