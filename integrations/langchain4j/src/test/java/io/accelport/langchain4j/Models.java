package io.accelport.langchain4j;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.langchain4j.data.embedding.Embedding;
import dev.langchain4j.data.segment.TextSegment;
import dev.langchain4j.model.embedding.EmbeddingModel;
import dev.langchain4j.model.output.Response;
import io.accelport.doubles.RealRuntime;
import io.accelport.runtime.Accelport;
import io.accelport.runtime.Device;
import java.util.List;
import java.util.function.Supplier;

/** What the tests share. */
final class Models {
    private Models() {}

    /** Returns the host, unless {@link OpenClTest} has started this JVM. */
    static Device device(Accelport port) {
        return port.device(RealRuntime.current().map(RealRuntime::type).orElse("host") + ":0");
    }

    /** Makes one of LangChain4j's own models, whose tokenizer sends telemetry unless it is told not to. */
    static EmbeddingModel offline(Supplier<EmbeddingModel> model) {
        System.setProperty("ai.djl.offline", "true");
        System.setProperty("OPT_OUT_TRACKING", "true");
        return model.get();
    }

    static Response<List<Embedding>> embed(EmbeddingModel model, List<String> texts) {
        return model.embedAll(texts.stream().map(TextSegment::from).toList());
    }

    static void assertClose(Embedding actual, float[] expected, String text) {
        assertThat(actual.vector()).as("%s", text).containsExactly(expected, within(1e-5f));
    }
}
