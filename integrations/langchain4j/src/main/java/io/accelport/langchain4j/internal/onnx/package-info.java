/** Reads the weights and sizes of a BERT encoder from an ONNX file. */
@NullMarked
package io.accelport.langchain4j.internal.onnx;

import org.jspecify.annotations.NullMarked;
