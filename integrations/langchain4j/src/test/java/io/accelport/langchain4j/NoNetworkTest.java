package io.accelport.langchain4j;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.accelport.runtime.Accelport;
import java.io.IOException;
import java.net.Proxy;
import java.net.URI;
import java.net.URL;
import java.net.URLConnection;
import java.net.URLStreamHandler;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class NoNetworkTest {
    private static final String CONTROL = "http://127.0.0.1/control";

    @Test
    void aModelOpensNoUrlEvenOnItsFirstUseWithNoSetting(@TempDir Path folder) throws Exception {
        ProcessBuilder jvm = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-cp",
                        System.getProperty("java.class.path"),
                        FirstUse.class.getName(),
                        folder.toString())
                .redirectError(ProcessBuilder.Redirect.INHERIT);
        jvm.environment().keySet().removeAll(List.of("DJL_OFFLINE", "OPT_OUT_TRACKING", "RUST_FLAVOR"));
        jvm.environment().put("DJL_CACHE_DIR", folder.toString());
        Process process = jvm.start();
        assertThat(new String(process.getInputStream().readAllBytes(), UTF_8).lines())
                .containsExactly("60 dimensions", "blocked " + CONTROL);
        assertThat(process.waitFor()).isZero();
    }

    /** Replaces HTTP with a mock that prints what is asked of it, and opens no socket. */
    static final class FirstUse extends URLStreamHandler {
        public static void main(String[] arguments) throws IOException {
            URL.setURLStreamHandlerFactory(protocol -> protocol.startsWith("http") ? new FirstUse() : null);
            try (Accelport port = Accelport.open();
                    AccelportEmbeddingModel model =
                            SeededFiles.builder(Path.of(arguments[0])).build(port.device("host:0"))) {
                System.out.println(model.embed("w3").content().dimension() + " dimensions");
            }
            try {
                URI.create(CONTROL).toURL().openConnection(Proxy.NO_PROXY);
            } catch (IOException expected) {
                // The mock is in place.
            }
        }

        @Override
        protected URLConnection openConnection(URL url, Proxy proxy) throws IOException {
            return openConnection(url);
        }

        @Override
        protected URLConnection openConnection(URL url) throws IOException {
            System.out.println("blocked " + url);
            throw new IOException("This test has no network.");
        }
    }
}
