package io.accelport.langchain4j;

import io.accelport.spi.BadArgumentException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import java.util.stream.Stream;

/** One of a model's two files, on disk or on the class path. */
record ModelFile(String name, Opener opener) {
    @FunctionalInterface
    interface Opener {
        InputStream open() throws IOException;
    }

    @FunctionalInterface
    interface Parser<T> {
        T parse(InputStream bytes, String name) throws IOException;
    }

    static ModelFile at(Path path) {
        return new ModelFile(path.toString(), () -> Files.newInputStream(path));
    }

    static ModelFile inArtifact(String resource, String artifact) {
        return new ModelFile(resource, () -> {
            URL found = Stream.of(Thread.currentThread().getContextClassLoader(), ModelFile.class.getClassLoader())
                    .filter(Objects::nonNull)
                    .map(loader -> loader.getResource(resource))
                    .filter(Objects::nonNull)
                    .findFirst()
                    .orElseThrow(() -> new BadArgumentException(
                            resource + " is not on the class path. Add the dependency " + artifact + "."));
            return found.openStream();
        });
    }

    <T> T read(Parser<T> parser) {
        try (InputStream bytes = opener.open()) {
            return parser.parse(bytes, name);
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot read " + name + ": " + e, e);
        }
    }
}
