/** Turns texts into token ids. */
@NullMarked
package io.accelport.langchain4j.internal.tokenizer;

import org.jspecify.annotations.NullMarked;
