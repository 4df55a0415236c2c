/** Semantic search and embeddings, through LangChain4j and Lucene. */
@NullMarked
package io.accelport.examples.search;

import org.jspecify.annotations.NullMarked;
