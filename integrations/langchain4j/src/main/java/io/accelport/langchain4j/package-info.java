/** An embedding model for LangChain4j that runs BERT encoders on any device. */
@NullMarked
package io.accelport.langchain4j;

import org.jspecify.annotations.NullMarked;
