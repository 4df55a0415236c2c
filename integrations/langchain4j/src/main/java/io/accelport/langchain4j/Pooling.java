package io.accelport.langchain4j;

/**
 * How the vectors of a text's tokens become one vector. A model is trained for one way, which its ONNX file does not tell.
 *
 * @since 0.2
 */
public enum Pooling {
    /** The mean over all tokens, as for all-MiniLM and E5. */
    MEAN,
    /** The vector of the first token, {@code [CLS]}, as for BGE. */
    CLS
}
