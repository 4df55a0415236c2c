package io.accelport.transport.pipe;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.accelport.runtime.Accelport;
import io.netty.util.Version;
import java.io.File;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class NettyVersionTest {
    public static final class Open implements Runnable {
        @Override
        public void run() {
            try (Accelport port = Accelport.open(options -> options.onlyGivenProviders())) {
                Pipes.open(port).close();
            }
        }
    }

    @Test
    void aNettyWithoutTheClassesOfRelease42IsNamedWithTheVersionNeeded() throws Exception {
        List<URL> classPath = new ArrayList<>();
        for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
            classPath.add(new File(entry).toURI().toURL());
        }
        try (URLClassLoader older =
                new URLClassLoader(classPath.toArray(URL[]::new), ClassLoader.getPlatformClassLoader()) {
                    @Override
                    protected Class<?> findClass(String name) throws ClassNotFoundException {
                        if (name.matches("io\\.netty\\..*Io(EventLoop|Handler).*")) {
                            throw new ClassNotFoundException(name);
                        }
                        return super.findClass(name);
                    }
                }) {
            Runnable open = (Runnable)
                    older.loadClass(Open.class.getName()).getConstructor().newInstance();
            assertThatThrownBy(open::run)
                    .hasMessageContainingAll(
                            "need Netty 4.2 or later",
                            "has " + Version.identify().get("netty-transport").artifactVersion());
        }
    }
}
