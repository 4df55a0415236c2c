package io.accelport.vendortests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.accelport.doubles.DriverDouble;
import io.accelport.doubles.ModuleImage;
import io.accelport.plugin.support.DriverLibrary;
import io.accelport.spi.Backend;
import io.accelport.spi.BackendContext;
import io.accelport.spi.BackendProvider;
import io.accelport.spi.BackendUnavailableException;
import io.accelport.spi.Handover;
import io.accelport.spi.kernel.KernelArguments.Kind;
import io.accelport.spi.kernel.Kernels;
import io.accelport.spi.kernel.LaunchShape;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Several copies of a plugin on one driver, beside and after each other. */
public interface HandoverContract extends PluginUnderTest {
    @Test
    default void closingTheCopyThatStartedTheDriverLeavesAnotherWorking() throws Exception {
        try (PluginLoader first = new PluginLoader(provider(), getClass().getClassLoader(), DriverLibrary.class);
                DriverDouble driver = DriverDouble.of(vendor())) {
            Backend starter = first.provider().open(BackendContext.of(driver.options()));
            starter.devices().restore(starter.devices().bind(0));
            try (Rig rig = new Rig(driver, provider())) {
                long address = rig.holding(0, new byte[] {4, 5});
                starter.close();
                assertThat(rig.download(0, address, 2)).containsExactly(4, 5);
                assertThat(driver.initializations()).isOne();
                assertThat(driver.finalizations()).isZero();
            }
        }
    }

    @Test
    default void eachClassLoaderAdoptsTheHandlesOfTheLastAndIsThenCollected() throws Exception {
        List<WeakReference<ClassLoader>> retired = new ArrayList<>();
        try (Rig rig = rig()) {
            retired.add(handOverToACopy(rig));
            long address = rig.holding(0, new byte[] {1, 2});
            long kernel = rig.kernel(ModuleImage.of(), ModuleImage.INVERT);
            long stream = rig.stream(0);
            Arguments arguments = new Arguments().and(Kind.ADDRESS, address).and(Kind.INT64, 2);
            for (int generation = 0; generation < 3; generation++) {
                rig.on(
                        0,
                        () -> rig.capability(Kernels.class).launch(0, stream, kernel, LaunchShape.grid(1), arguments));
                retired.add(handOverToACopy(rig));
                assertThat(rig.stream(0)).isEqualTo(stream);
            }
            rig.handOverTo(provider());

            assertThat(rig.download(0, address, 2)).containsExactly(~1, ~2);
            assertThat(rig.driver().initializations()).isOne();
            assertThat(rig.driver().finalizations()).isZero();
            for (int attempt = 0; attempt < 20 && retired.stream().anyMatch(it -> it.get() != null); attempt++) {
                System.gc();
            }
            assertThat(retired).allMatch(loader -> loader.get() == null);
        }
    }

    /** A loader over a folder holds nothing that needs closing, and must go on loading classes. */
    private WeakReference<ClassLoader> handOverToACopy(Rig rig) throws ReflectiveOperationException {
        BackendProvider copy = new PluginLoader(provider(), getClass().getClassLoader()).provider();
        rig.handOverTo(copy);
        return new WeakReference<>(copy.getClass().getClassLoader());
    }

    @Test
    default void aSuccessorThatFailsToOpenTakesNothingFromItsPredecessor() {
        String call = VendorCalls.of(vendor()).countDevices();
        try (Rig rig = rig()) {
            long address = rig.holding(0, new byte[] {6});
            rig.driver().failNext(call, 999);
            assertThatExceptionOfType(BackendUnavailableException.class)
                    .isThrownBy(() -> provider().open(rig.context(rig.capability(Handover.class))));
            assertThat(rig.download(0, address, 1)).containsExactly(6);
        }
    }

    @Test
    default void anotherCopyOfTheDriverIsAnotherDomain() {
        try (Rig one = rig();
                Rig other = rig()) {
            assertThat(one.capability(Handover.class).domain())
                    .isNotEqualTo(other.capability(Handover.class).domain());
        }
    }
}
