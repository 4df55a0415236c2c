/** Runs a BERT encoder on a device. */
@NullMarked
package io.accelport.langchain4j.internal.encoder;

import org.jspecify.annotations.NullMarked;
