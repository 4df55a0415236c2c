package io.accelport.langchain4j;

import dev.langchain4j.model.embedding.EmbeddingModel;
import dev.langchain4j.model.embedding.common.AbstractEmbeddingModelIT;
import dev.langchain4j.model.embedding.listener.EmbeddingModelListener;
import io.accelport.runtime.Accelport;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Tag;

/** LangChain4j's own tests of an embedding model. Like its in-process models, this one takes only plain text. */
@Tag("slow")
class LangChain4jSuiteTest extends AbstractEmbeddingModelIT {
    private final Accelport port = Accelport.open();
    private final List<AccelportEmbeddingModel> built = new ArrayList<>();

    private AccelportEmbeddingModel build(List<EmbeddingModelListener> listeners) {
        built.add(AccelportEmbeddingModel.allMiniLmL6V2().listeners(listeners).build(Models.device(port)));
        return built.get(built.size() - 1);
    }

    @AfterAll
    void close() {
        built.forEach(AccelportEmbeddingModel::close);
        port.close();
    }

    @Override
    protected List<EmbeddingModel> models() {
        // JUnit closes a test's arguments, so each test needs a model of its own.
        return List.of(build(List.of()));
    }

    @Override
    protected EmbeddingModel modelWith(EmbeddingModelListener listener) {
        return build(List.of(listener));
    }

    @Override
    protected EmbeddingModel failingModelWith(EmbeddingModelListener listener) {
        AccelportEmbeddingModel closed = build(List.of(listener));
        closed.close();
        return closed;
    }

    @Override
    protected boolean supportsInputTypeParameter() {
        return false;
    }

    @Override
    protected boolean supportsDimensionsParameter() {
        return false;
    }

    @Override
    protected boolean supportsImageInput() {
        return false;
    }
}
