/** Exact vector search beside Lucene's own. */
@NullMarked
package io.accelport.benchmarks.lucene;

import org.jspecify.annotations.NullMarked;
