package io.accelport.plugin.opencl;

import io.accelport.plugin.support.DriverErrors;
import io.accelport.plugin.support.Scratch;
import io.accelport.spi.BackendUnavailableException;
import io.accelport.spi.DeviceKind;
import io.accelport.spi.DeviceProperties;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** Finds the usable devices of all installed drivers, or says why there are none. */
final class Platforms {
    private static final int MOST_HANDLES = 256;
    private static final String INSTALL_A_DRIVER = "Install your device's OpenCL driver, or PoCL for the CPU (Debian's"
            + " pocl-opencl-icd), and check that its file in /etc/OpenCL/vendors or OCL_ICD_VENDORS names a library that loads.";

    private final OpenClApi api;
    private final DriverErrors errors;
    private final List<String> passedOver = new ArrayList<>();

    Platforms(OpenClApi api, DriverErrors errors) {
        this.api = api;
        this.errors = errors;
    }

    /** Returns at least one device: accelerators first, and otherwise in the drivers' order. */
    List<DeviceFacts> usableDevices() {
        List<DeviceFacts> usable = new ArrayList<>();
        for (long platform : platforms()) {
            String name = InfoQuery.text(
                    (room, out, size) -> api.clGetPlatformInfo(platform, OpenClApi.CL_PLATFORM_NAME, room, out, size));
            for (long device : devices(platform, name)) {
                DeviceFacts facts = describe(platform, name, device);
                if (number(device, OpenClApi.CL_DEVICE_AVAILABLE) == 0) {
                    passedOver.add(facts.properties().name() + " is not available");
                } else if (!facts.hasSvm(OpenClApi.CL_DEVICE_SVM_COARSE_GRAIN_BUFFER)) {
                    passedOver.add(facts.properties().name() + " (" + text(device, OpenClApi.CL_DEVICE_VERSION)
                            + ") has no shared virtual memory");
                } else {
                    usable.add(facts);
                }
            }
        }
        if (usable.isEmpty()) {
            throw new BackendUnavailableException("No OpenCL device is usable: " + String.join("; ", passedOver)
                    + ". Install a driver that has a device with shared virtual memory, which came with OpenCL 2.0.");
        }
        usable.sort(Comparator.comparing(DeviceFacts::isCpu));
        return List.copyOf(usable);
    }

    private List<Long> platforms() {
        try (Scratch scratch = Scratch.open()) {
            long handles = scratch.allocate(MOST_HANDLES * Long.BYTES);
            long count = scratch.word();
            int status = api.clGetPlatformIDs(MOST_HANDLES, handles, count);
            String noPlatform = "The OpenCL ICD loader is installed, but finds no platform.";
            if (status != 0) {
                String reason = status == OpenClApi.CL_PLATFORM_NOT_FOUND_KHR ? noPlatform : "OpenCL cannot start.";
                BackendUnavailableException failure =
                        errors.unavailable(status, "clGetPlatformIDs", reason, INSTALL_A_DRIVER);
                throw status == OpenClApi.CL_PLATFORM_NOT_FOUND_KHR ? failure.asAbsent() : failure;
            }
            if (scratch.getInt(count) == 0) {
                throw new BackendUnavailableException(noPlatform + " " + INSTALL_A_DRIVER);
            }
            return read(scratch, handles, count);
        }
    }

    /** One broken platform does not hide the devices of the others. */
    private List<Long> devices(long platform, String name) {
        try (Scratch scratch = Scratch.open()) {
            long handles = scratch.allocate(MOST_HANDLES * Long.BYTES);
            long count = scratch.word();
            int status = api.clGetDeviceIDs(platform, OpenClApi.CL_DEVICE_TYPE_ALL, MOST_HANDLES, handles, count);
            if (status == 0 && scratch.getInt(count) > 0) {
                return read(scratch, handles, count);
            }
            passedOver.add(
                    status == 0 || status == OpenClApi.CL_DEVICE_NOT_FOUND
                            ? name + " has no device"
                            : errors.describe(status, DriverErrors.NO_DEVICE, "clGetDeviceIDs") + " on " + name);
            return List.of();
        }
    }

    private static List<Long> read(Scratch scratch, long handles, long count) {
        List<Long> list = new ArrayList<>();
        for (long i = 0; i < Math.min(scratch.getInt(count), MOST_HANDLES); i++) {
            list.add(scratch.getLong(handles + i * Long.BYTES));
        }
        return list;
    }

    private DeviceFacts describe(long platform, String platformName, long device) {
        long type = number(device, OpenClApi.CL_DEVICE_TYPE);
        boolean gpu = (type & OpenClApi.CL_DEVICE_TYPE_GPU) != 0;
        boolean cpu = !gpu && (type & OpenClApi.CL_DEVICE_TYPE_CPU) != 0;
        DeviceProperties properties = DeviceProperties.of(
                        text(device, OpenClApi.CL_DEVICE_NAME), number(device, OpenClApi.CL_DEVICE_GLOBAL_MEM_SIZE))
                .withAttribute("kind", gpu ? "gpu" : cpu ? "cpu" : "accelerator")
                .withAttribute("platform", platformName)
                .withAttribute("version", text(device, OpenClApi.CL_DEVICE_VERSION))
                .withAttribute("compute_units", Long.toString(number(device, OpenClApi.CL_DEVICE_MAX_COMPUTE_UNITS)))
                .withAttribute(
                        "max_block_threads", Long.toString(number(device, OpenClApi.CL_DEVICE_MAX_WORK_GROUP_SIZE)));
        properties = withLimits(properties, device);
        if (gpu || cpu) {
            properties = properties.withKind(gpu ? DeviceKind.GPU : DeviceKind.CPU);
        }
        return new DeviceFacts(
                platform,
                device,
                platformName + " " + text(device, OpenClApi.CL_DRIVER_VERSION),
                properties.withArchitecture(architecture(cpu, properties.name())),
                cpu,
                number(device, OpenClApi.CL_DEVICE_SVM_CAPABILITIES),
                number(device, OpenClApi.CL_DEVICE_MAX_MEM_ALLOC_SIZE),
                number(device, OpenClApi.CL_DEVICE_LOCAL_MEM_SIZE),
                number(device, OpenClApi.CL_DEVICE_COMPILER_AVAILABLE) != 0,
                text(device, OpenClApi.CL_DEVICE_EXTENSIONS).contains("cl_khr_priority_hints"));
    }

    private DeviceProperties withLimits(DeviceProperties properties, long device) {
        List<String> extensions =
                List.of(text(device, OpenClApi.CL_DEVICE_EXTENSIONS).split(" +"));
        return properties
                .withComputeUnits(count(device, OpenClApi.CL_DEVICE_MAX_COMPUTE_UNITS))
                .withMaxBlockThreads(count(device, OpenClApi.CL_DEVICE_MAX_WORK_GROUP_SIZE))
                .withMaxSharedBytes(count(device, OpenClApi.CL_DEVICE_LOCAL_MEM_SIZE))
                .withMaxAllocationBytes(number(device, OpenClApi.CL_DEVICE_MAX_MEM_ALLOC_SIZE))
                .withFp16(extensions.contains("cl_khr_fp16"))
                .withFp64(extensions.contains("cl_khr_fp64"));
    }

    /** OpenCL has no query for this, but a CPU device is the host, and AMD names a GPU by its instruction set. */
    private static String architecture(boolean cpu, String name) {
        if (cpu) {
            return System.getProperty("os.arch", "");
        }
        return name.startsWith("gfx") ? name.split(":", 2)[0] : "";
    }

    private int count(long device, int name) {
        return (int) Math.min(number(device, name), Integer.MAX_VALUE);
    }

    private String text(long device, int name) {
        return InfoQuery.text((room, out, size) -> api.clGetDeviceInfo(device, name, room, out, size));
    }

    private long number(long device, int name) {
        return InfoQuery.number((room, out, size) -> api.clGetDeviceInfo(device, name, room, out, size));
    }
}
