package io.accelport.plugin.opencl;

import com.google.auto.service.AutoService;
import io.accelport.plugin.support.DriverErrors;
import io.accelport.plugin.support.LibrarySearch;
import io.accelport.plugin.support.SignalGuard;
import io.accelport.plugin.support.backend.DriverSession;
import io.accelport.plugin.support.backend.PluginFiles;
import io.accelport.spi.Backend;
import io.accelport.spi.BackendContext;
import io.accelport.spi.BackendInfo;
import io.accelport.spi.BackendProvider;
import io.accelport.spi.BackendUnavailableException;
import java.io.File;
import java.lang.invoke.MethodHandles;
import java.util.List;
import java.util.stream.Collectors;

/** The backend of the type {@code opencl}. */
@AutoService(BackendProvider.class)
public final class OpenClProvider implements BackendProvider {
    static final String TYPE = "opencl";

    /** Its devices may be CPUs, or cards that have a plugin of their own, so it outranks the host backend alone. */
    private static final int RANK = -50;

    private final BackendInfo info = BackendInfo.builder(SPI_VERSION, TYPE)
            .name("OpenCL")
            .version(PluginFiles.version(OpenClProvider.class.getResourceAsStream("version.txt")))
            .rank(RANK)
            .build();

    /** Creates the provider. */
    public OpenClProvider() {}

    @Override
    public BackendInfo info() {
        return info;
    }

    @Override
    public Backend open(BackendContext context) {
        return DriverSession.open(context, "opencl/1", search(), OpenClProvider::assemble);
    }

    static LibrarySearch search() {
        return LibrarySearch.of(TYPE, "the OpenCL ICD loader")
                .linux("libOpenCL.so.1", "libOpenCL.so")
                .windows("OpenCL.dll")
                .folders("/opt/rocm/lib", "/usr/local/cuda/lib64", "/run/opengl-driver/lib")
                .remedy("Install it (Debian's ocl-icd-libopencl1) and your device's OpenCL driver.");
    }

    private static Backend assemble(DriverSession session) {
        OpenClApi api = session.library().bind(MethodHandles.lookup(), OpenClApi.class);
        DriverErrors errors = OpenClErrors.table();
        InstalledDrivers installed = new InstalledDrivers();
        List<DeviceFacts> facts;
        try {
            facts = loadDrivers(session.signals(), new Platforms(api, errors));
        } catch (BackendUnavailableException noDevice) {
            throw installed.explain(noDevice, session.context());
        }

        OpenClDevices devices = new OpenClDevices(session, api, errors, facts);
        OpenClStreams streams = new OpenClStreams(session, api, errors, devices);
        session.offer(new OpenClPinnedMemory(session, api, errors, devices));
        if (facts.stream().allMatch(DeviceFacts::hasCompiler)) {
            session.offer(new OpenClKernels(session, api, errors, devices, streams));
        }
        if (facts.stream().allMatch(device -> device.hasSvm(OpenClApi.CL_DEVICE_SVM_FINE_GRAIN_BUFFER))) {
            session.offer(new OpenClAssertionMemory(api, devices));
        }
        OpenClMemory memory = new OpenClMemory(session, api, devices, streams);
        session.offer(new OpenClMatrixProducts(session, api, errors, devices, streams, memory));
        String driver = facts.stream().map(DeviceFacts::driver).distinct().collect(Collectors.joining(", "));
        if (installed.count()
                > facts.stream().map(DeviceFacts::platform).distinct().count()) {
            driver += installed.refusals(session.context()).stream()
                    .map(refusal -> "; " + refusal)
                    .collect(Collectors.joining());
        }
        return session.backend(driver, devices, memory, streams);
    }

    /** The threads that a driver starts here stay guarded, which matters because PoCL compiles on them. */
    private static List<DeviceFacts> loadDrivers(SignalGuard signals, Platforms platforms) {
        // Until that device file exists, NVIDIA's driver needs its set-user-ID helper, nvidia-modprobe, to create it.
        boolean needsHelper = new File("/usr/bin/nvidia-modprobe").exists() && !new File("/dev/nvidia-uvm").exists();
        return needsHelper ? signals.restoreAfter(platforms::usableDevices) : signals.call(platforms::usableDevices);
    }
}
