package io.accelport.vendortests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.accelport.doubles.DriverDouble;
import io.accelport.plugin.support.DriverLibrary;
import io.accelport.spi.BackendContext;
import io.accelport.spi.BackendProvider;
import io.accelport.spi.BackendUnavailableException;
import io.accelport.spi.DeviceGuardProvider;
import java.io.InputStream;
import java.lang.module.ModuleDescriptor;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.jar.Attributes;
import java.util.jar.Manifest;
import org.assertj.core.api.ThrowableAssertAlternative;
import org.junit.jupiter.api.Test;

/** How a plugin is found and opened, and what it says when it cannot be. */
public interface StartupContract extends PluginUnderTest {
    /** Returns the assertions about the refusal to open on a fake driver, which must then hold nothing. */
    default ThrowableAssertAlternative<BackendUnavailableException> assertUnavailable(DriverDouble driver) {
        try (driver) {
            var refusal = assertThatExceptionOfType(BackendUnavailableException.class)
                    .isThrownBy(() -> provider().open(BackendContext.of(driver.options())));
            driver.assertClean();
            return refusal;
        }
    }

    @Test
    default void isAServiceWithTheVersionOfTheBuild() {
        BackendProvider found = ServiceLoader.load(BackendProvider.class).stream()
                .filter(service -> service.type() == provider().getClass())
                .findFirst()
                .orElseThrow()
                .get();
        assertThat(found.info().type().name()).isEqualTo(vendor().type());
        assertThat(found.info().version()).matches("\\d+\\.\\d+\\.\\d+.*");
        assertThat(found.info().rank()).isPositive();
    }

    @Test
    default void isAModuleAndABundleThatExportNothing() throws Exception {
        Path classes = Path.of(PluginLoader.home(provider().getClass()).toURI());
        try (InputStream module = Files.newInputStream(classes.resolve("module-info.class"));
                InputStream manifest = Files.newInputStream(classes.resolve("META-INF/MANIFEST.MF"))) {
            ModuleDescriptor descriptor = ModuleDescriptor.read(module);
            assertThat(descriptor.exports()).isEmpty();
            assertThat(descriptor.provides())
                    .flatMap(ModuleDescriptor.Provides::providers)
                    .containsExactly(provider().getClass().getName());
            Attributes headers = new Manifest(manifest).getMainAttributes();
            assertThat(headers.getValue("Bundle-SymbolicName")).isEqualTo(descriptor.name());
            assertThat(headers.getValue("Export-Package")).isNull();
        }
    }

    @Test
    default void describesItselfWithoutTheClassesThatCallNativeCode() throws Exception {
        List<String> asked = new ArrayList<>();
        ClassLoader recorder = new ClassLoader(getClass().getClassLoader()) {
            @Override
            protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
                asked.add(name);
                return super.loadClass(name, resolve);
            }
        };
        try (PluginLoader loader = new PluginLoader(provider(), recorder, DriverLibrary.class)) {
            BackendProvider provider = loader.provider();
            assertThat(provider.info()).isEqualTo(provider().info());
            assertThat(provider.configHook().keys()).isNotEmpty();
        }
        assertThat(asked).isNotEmpty().noneMatch(name -> name.startsWith("com.sun.jna") || name.contains(".foreign."));
    }

    @Test
    default void namesTheVariableWhenTheLibraryIsNotThere() {
        assertThatExceptionOfType(BackendUnavailableException.class)
                .isThrownBy(() -> provider().open(BackendContext.of(Map.of("library", "/no/such/driver.so"))))
                .withMessageContainingAll(
                        "/no/such/driver.so", "ACCELPORT_" + vendor().type().toUpperCase(Locale.ROOT) + "_LIBRARY");
    }

    @Test
    default void namesADependencyThatTheLibraryLacks() {
        DriverDouble driver =
                DriverDouble.builder(vendor()).withMissingDependency().build();
        assertUnavailable(driver)
                .withMessageContainingAll(
                        DriverDouble.MISSING_DEPENDENCY, driver.library().toString());
    }

    @Test
    default void namesARequiredSymbolThatTheLibraryLacks() {
        String symbol = VendorCalls.of(vendor()).queryEvent();
        assertUnavailable(DriverDouble.builder(vendor()).without(symbol).build())
                .withMessageContaining(symbol);
    }

    @Test
    default void saysWhatMayHideTheDevicesWhenThereAreNone() {
        assertUnavailable(DriverDouble.builder(vendor()).devices(0).build())
                .withMessageContainingAll("has no device", "_VISIBLE_DEVICES");
    }

    @Test
    default void reportsTheCodeOfAFailedStartAndCanStartLater() {
        String call = VendorCalls.of(vendor()).initialize();
        try (DriverDouble driver = DriverDouble.of(vendor())) {
            BackendContext context = BackendContext.of(driver.options());
            driver.failNext(call, 999);
            assertThatExceptionOfType(BackendUnavailableException.class)
                    .isThrownBy(() -> provider().open(context))
                    .withMessageContainingAll(call, "999");
            provider().open(context).close();
            driver.assertClean();
        }
    }

    @Test
    default void opensADeviceOnlyWhenItIsFirstBound() {
        try (Rig rig = rig()) {
            DeviceGuardProvider devices = rig.backend().devices();
            for (int device = 0; device < devices.count(); device++) {
                assertThat(devices.properties(device).name()).contains("double");
                assertThat(devices.properties(device).totalBytes()).isEqualTo(8L << 30);
                assertThat(rig.driver().isOpen(device)).isFalse();
            }
            rig.holding(1, new byte[16]);
            assertThat(rig.driver().isOpen(1)).isTrue();
            assertThat(rig.driver().isOpen(0)).isFalse();
        }
    }
}
