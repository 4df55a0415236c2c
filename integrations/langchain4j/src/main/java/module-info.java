/** A LangChain4j embedding model that runs BERT encoders on any device. */
// LangChain4j, DJL, Tribuo and protobuf are automatic modules.
@SuppressWarnings("requires-transitive-automatic")
module io.accelport.langchain4j {
    requires static org.jspecify;
    requires transitive io.accelport.runtime;
    requires transitive langchain4j.core;
    requires ai.djl.tokenizers;
    requires com.google.protobuf;
    requires org.tribuo.util.onnx;

    exports io.accelport.langchain4j;
}
