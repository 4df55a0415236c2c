package io.accelport.osgi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.reflect.Method;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordingFile;
import org.apache.felix.framework.FrameworkFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.FrameworkUtil;
import org.osgi.framework.ServiceReference;
import org.osgi.framework.Version;
import org.osgi.framework.launch.Framework;
import org.osgi.framework.wiring.BundleCapability;
import org.osgi.framework.wiring.BundleRevision;
import org.osgi.framework.wiring.FrameworkWiring;

/** Everything is a bundle here, and the test shares no class with it: it works through the Gogo shell. */
class StockFelixTest {
    @TempDir
    Path scratch;

    private final Map<String, Bundle> bundles = new HashMap<>();
    private final ByteArrayOutputStream printed = new ByteArrayOutputStream();
    private Framework framework;
    private Object shell;
    private Method execute;
    private Method put;

    @BeforeEach
    void installEverything() throws Exception {
        framework = new FrameworkFactory()
                .newFramework(Map.of(
                        "org.osgi.framework.storage",
                        scratch.resolve("felix").toString(),
                        "accelport.drain.timeout.ms",
                        "0",
                        "accelport.successor.timeout.ms",
                        "3600000"));
        framework.start();
        BundleContext context = framework.getBundleContext();
        context.installBundle(Jars.named("org.apache.aries.spifly.dynamic.framework.extension")
                .toUri()
                .toString());
        List<String> artifacts = List.of(
                "slf4j-simple",
                "slf4j-api",
                "jna-jpms",
                "asm",
                "org.apache.felix.gogo.runtime",
                "org.apache.felix.configadmin",
                "accelport-spi",
                "accelport-registry",
                "accelport-allocator",
                "accelport-runtime",
                "accelport-plugin-support",
                "accelport-osgi",
                "accelport-plugin-host");
        for (String artifact : artifacts) {
            // This module's own jar is built after its tests.
            String location = artifact.equals("accelport-osgi")
                    ? "reference:file:" + Path.of("target/classes").toAbsolutePath()
                    : Jars.named(artifact).toUri().toString();
            bundles.put(artifact, context.installBundle(location));
        }

        for (String artifact : artifacts) {
            bundles.get(artifact).start();
        }

        Bundle gogo = bundles.get("org.apache.felix.gogo.runtime");
        Class<?> processor = gogo.loadClass("org.apache.felix.service.command.CommandProcessor");
        Class<?> shellType = gogo.loadClass("org.apache.felix.service.command.CommandSession");
        shell = processor
                .getMethod("createSession", InputStream.class, OutputStream.class, OutputStream.class)
                .invoke(
                        service(processor.getName()),
                        InputStream.nullInputStream(),
                        printed,
                        OutputStream.nullOutputStream());
        execute = shellType.getMethod("execute", CharSequence.class);
        put = shellType.getMethod("put", String.class, Object.class);
        put("port", service("io.accelport.runtime.Accelport"));
    }

    @AfterEach
    void stop() throws Exception {
        if (framework != null) {
            framework.stop();
            framework.waitForStop(0);
        }
    }

    private Object service(String type) throws Exception {
        ServiceReference<?>[] references = framework.getBundleContext().getAllServiceReferences(type, null);
        assertThat(references).hasSize(1);
        return framework.getBundleContext().getService(references[0]);
    }

    private void put(String variable, Object value) throws Exception {
        put.invoke(shell, variable, value);
    }

    private String run(String command) throws Exception {
        return String.valueOf(execute.invoke(shell, command));
    }

    @Test
    void anOperatorListsUpdatesEmptiesDrainsAndRevokesFromTheShell() throws Exception {
        assertThat(run("accelport:backends")).contains("(host) from bundle io.accelport.plugin.host", "is active");
        run("stream = ($port device host:0) defaultStream");
        run("weights = $stream allocate 1000");
        run("($stream allocate 30000000) close");
        String address = run("$weights address");

        bundles.get("accelport-plugin-host").update(Files.newInputStream(Jars.named("accelport-plugin-host")));

        run("$stream fill $weights 7");
        assertThat(run("$weights address")).isEqualTo(address);
        assertThat(run("accelport:holders")).isEqualTo("host:0 buffer: 1, 1000 B");
        assertThat(run("accelport:emptycache host:0")).isEqualTo("host:0 held 32.00 MiB, and now holds 2.00 MiB.");
        assertThat(run("accelport:drain host 0")).contains("still draining", "buffer of 1000 B on host:0");
        assertThat(run("accelport:backends")).contains("is draining");
        assertThat(run("accelport:revoke host")).startsWith("Revoked");
        assertThatThrownBy(() -> run("$weights address")).rootCause().hasMessageContaining("revoked");
        assertThatThrownBy(() -> run("accelport:drain hots")).rootCause().hasMessageContaining("'hots'");
    }

    @Test
    void everyCommandHasHelpAndRefusesWrongArguments() throws Exception {
        ServiceReference<?> commands =
                framework.getBundleContext().getAllServiceReferences(null, "(osgi.command.scope=accelport)")[0];
        for (String name : (String[]) commands.getProperty("osgi.command.function")) {
            printed.reset();
            run("accelport:" + name + " --help");
            assertThat(printed.toString(StandardCharsets.UTF_8)).startsWith("accelport:" + name);
            assertThatThrownBy(() -> run("accelport:" + name + " a b c"))
                    .rootCause()
                    .hasMessageStartingWith("Usage: ");
        }
    }

    /** Only the test's time limit ends the wait for Configuration Admin's thread. */
    private void configure(Map<String, String> properties, String expected) throws Exception {
        put("admin", service("org.osgi.service.cm.ConfigurationAdmin"));
        put("properties", FrameworkUtil.asDictionary(properties));
        run("($admin getConfiguration 'io.accelport' '?') update $properties");
        while (!run("accelport:configuration").contains(expected)) {
            Thread.sleep(5);
        }
    }

    @Test
    void configurationAdminChangesSettingsAndOptionsWhollyOrNotAtAllAndCanBeRefreshed() throws Exception {
        configure(Map.of("settings", "max_split_size_mb:64", "option.host.devices", "2"), "option.host.devices = 2");
        run("weights = (($port device host:1) defaultStream) allocate 8");

        configure(Map.of("settings", "max_split_size_mb:128", "option.host.devices", "x"), "'devices' is 'x'");
        configure(Map.of("settings", "max_split_size_mb:128", "drain.timeout", "1"), "no key 'drain.timeout'");
        configure(Map.of("settings", "max_split_size_mb:128", "drain.timeout.ms", "soon"), "but is 'soon'");

        CountDownLatch refreshed = new CountDownLatch(1);
        framework
                .adapt(FrameworkWiring.class)
                .refreshBundles(List.of(bundles.get("org.apache.felix.configadmin")), event -> refreshed.countDown());
        refreshed.await();

        assertThat(run("($port settings) lastApplied")).isEqualTo("max_split_size_mb:64");
        assertThat(run("accelport:holders")).isEqualTo("host:1 buffer: 1, 8 B");
    }

    @Test
    void aWithdrawnPluginLetsGoOfALibraryBundleThatStops() throws Exception {
        run("stream = ($port device host:0) defaultStream");
        run("weights = $stream allocate 1000");

        bundles.get("accelport-plugin-host").stop();
        assertThat(run("accelport:backends")).contains("It serves on");
        bundles.get("accelport-plugin-support").stop();
        assertThat(run("accelport:backends")).contains("Calls wait for a successor");
        bundles.get("accelport-plugin-host").start();

        run("$stream fill $weights 7");
    }

    @Test
    void theRuntimeBundleReachesTheFlightRecorder() throws Exception {
        Path file = scratch.resolve("recording.jfr");
        try (Recording recording = new Recording()) {
            recording.start();
            run("((($port device host:0) defaultStream) allocate 8) close");
            recording.dump(file);
        }

        assertThat(RecordingFile.readAllEvents(file))
                .extracting(event -> event.getEventType().getName())
                .contains("io.accelport.DriverAllocation");
    }

    @Test
    void theTransportBundleCarriesATensorOverNettysBundles() throws Exception {
        BundleContext context = framework.getBundleContext();
        for (String part : List.of(
                "common", "buffer", "resolver", "transport", "transport-native-unix-common", "codec-base", "handler")) {
            context.installBundle(Jars.named("netty-" + part).toUri().toString());
        }
        Bundle transport =
                context.installBundle(Jars.named("accelport-transport").toUri().toString());
        transport.start();
        put("Pipes", transport.loadClass("io.accelport.transport.pipe.Pipes"));
        put("Message", transport.loadClass("io.accelport.transport.Message"));
        put("Tensor", transport.loadClass("io.accelport.transport.Tensor"));

        try (AutoCloseable pipes = (AutoCloseable) execute.invoke(shell, "pipes = $Pipes open $port")) {
            run("listener = $pipes listen 0");
            run("near = ($pipes connect ($listener address)) get");
            run("tensor = $Tensor ofBytes ((($port device host:0) defaultStream) allocate 1000)");
            run("$near send ((($Message builder weights) tensor $tensor) build)");
            run("message = ((($listener accept) get) receive) get");
            put("received", ((List<?>) execute.invoke(shell, "$message tensors")).get(0));

            assertThat(run("($received data) size")).isEqualTo("1000");
        }
    }

    @Test
    void stoppingTheFrameworkClosesTheBackendsInsteadOfWaitingForSuccessors() throws Exception {
        Object buffer = execute.invoke(shell, "(($port device host:0) defaultStream) allocate 8");
        Method address = buffer.getClass().getMethod("address");
        run("(($port device host:0) defaultStream) synchronize");

        stop();

        assertThatThrownBy(() -> address.invoke(buffer)).rootCause().hasMessageContaining("revoked");
    }

    @Test
    void theManifestsVersionEveryExportAndMarkWhatIsNotApi() {
        Version release = bundles.get("accelport-spi").getVersion();
        Map<String, Boolean> friendsOnly = new HashMap<>();
        bundles.forEach((artifact, bundle) -> {
            for (BundleCapability export : artifact.startsWith("accelport")
                    ? capabilities(artifact, "osgi.wiring.package")
                    : List.<BundleCapability>of()) {
                assertThat(export.getAttributes())
                        .containsEntry(
                                "version", new Version(release.getMajor(), release.getMinor(), release.getMicro()));
                friendsOnly.put(
                        (String) export.getAttributes().get("osgi.wiring.package"),
                        export.getDirectives().containsKey("x-friends"));
            }
        });

        assertThat(friendsOnly)
                .containsEntry("io.accelport.spi.kernel", false)
                .containsEntry("io.accelport.runtime", false)
                .containsEntry("io.accelport.registry", false)
                .containsEntry("io.accelport.registry.internal.table", true)
                .containsEntry("io.accelport.allocator.internal.cache", true)
                .containsEntry("io.accelport.plugin.support", false)
                .containsEntry("io.accelport.plugin.support.gpu", true)
                .doesNotContainKeys(
                        "io.accelport.runtime.internal.driver",
                        "io.accelport.plugin.host",
                        "io.accelport.osgi.internal.extender");
        assertThat(capabilities("accelport-plugin-host", "osgi.serviceloader")).hasSize(1);
        assertThat(capabilities("accelport-osgi", "osgi.extender")).hasSize(1);
        assertThat(capabilities("accelport-osgi", "osgi.service")).hasSize(1);
        assertThat(bundles.get("accelport-plugin-host").getHeaders().get("Bundle-Activator"))
                .isNull();
    }

    private List<BundleCapability> capabilities(String artifact, String namespace) {
        return bundles.get(artifact).adapt(BundleRevision.class).getDeclaredCapabilities(namespace);
    }
}
