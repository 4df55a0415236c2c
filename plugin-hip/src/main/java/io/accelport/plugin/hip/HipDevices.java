package io.accelport.plugin.hip;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.accelport.plugin.support.DriverErrors;
import io.accelport.plugin.support.Scratch;
import io.accelport.plugin.support.backend.CallChecks;
import io.accelport.plugin.support.backend.DriverSession;
import io.accelport.spi.BackendUnavailableException;
import io.accelport.spi.DeviceGuardProvider;
import io.accelport.spi.DeviceKind;
import io.accelport.spi.DeviceProperties;
import io.accelport.spi.UnsupportedFeatureException;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Devices. Every thread has a current one, at first device 0, and a token is its ordinal.
 */
record HipDevices(HipApi api, CallChecks checks, int count, HipWarmUp warmUp) implements DeviceGuardProvider {
    /** The token of a binding that found its device current, and so has nothing to undo. */
    private static final long UNCHANGED = -1;

    private static final int NAME_BYTES = 256;
    private static final int PROPERTIES_ROOM = 4096;
    private static final Pattern ARCHITECTURE = Pattern.compile("gfx[0-9a-f]{3,4}(?=[:\\x00])");

    /** Initialises the runtime, which has no call to undo that, and counts the devices. */
    static HipDevices start(DriverSession session, HipApi api, CallChecks checks, HipVersion version) {
        int status = api.hipInit(0);
        if (status != 0) {
            throw cannotStart(checks.errors(), status, "hipInit", version);
        }
        try (Scratch scratch = Scratch.open()) {
            long out = scratch.word();
            status = api.hipGetDeviceCount(out);
            if (status != 0 || scratch.getInt(out) == 0) {
                throw cannotStart(
                        checks.errors(), status != 0 ? status : HipErrors.NO_DEVICE, "hipGetDeviceCount", version);
            }
            int count = scratch.getInt(out);
            return new HipDevices(api, checks, count, new HipWarmUp(session, api, checks, count));
        }
    }

    private static BackendUnavailableException cannotStart(
            DriverErrors errors, int status, String call, HipVersion version) {
        // Without a GPU, release 5 says "invalid device" and release 6 "no device".
        if (status == HipErrors.NO_DEVICE || status == HipErrors.INVALID_DEVICE) {
            return errors.unavailable(
                            status,
                            call,
                            version + " has no device.",
                            "Check that rocminfo lists an AMD GPU, that this user may open /dev/kfd, and that none of"
                                    + " ROCR_VISIBLE_DEVICES, HIP_VISIBLE_DEVICES and CUDA_VISIBLE_DEVICES hides it.")
                    .asAbsent();
        }
        return errors.unavailable(
                status, call, version + " did not start.", "Check that rocminfo works, and that amdgpu is up to date.");
    }

    @Override
    public DeviceProperties properties(int device) {
        try (Scratch scratch = Scratch.open()) {
            long name = scratch.allocate(NAME_BYTES + 1);
            checks.check(api.hipDeviceGetName(name, NAME_BYTES, device), device, "hipDeviceGetName");
            // The runtime looks the name up in a table of products, and leaves it empty for a card that is not there.
            String product = scratch.getString(name);
            long bytes = checks.longFrom(device, "hipDeviceTotalMem", out -> api.hipDeviceTotalMem(out, device));
            int major = attribute(device, HipApi.ATTRIBUTE_CAPABILITY_MAJOR);
            int minor = attribute(device, HipApi.ATTRIBUTE_CAPABILITY_MINOR);
            int multiprocessors = attribute(device, HipApi.ATTRIBUTE_MULTIPROCESSORS);
            DeviceProperties known = DeviceProperties.of(product.isBlank() ? "AMD GPU" : product, bytes)
                    .withKind(DeviceKind.GPU)
                    .withComputeUnits(multiprocessors)
                    .withMaxBlockThreads(attribute(device, HipApi.ATTRIBUTE_MOST_THREADS))
                    .withMaxSharedBytes(attribute(device, HipApi.ATTRIBUTE_MOST_SHARED_BYTES))
                    .withMaxAllocationBytes(bytes)
                    .withFp16(true)
                    .withFp64(true)
                    .withAttribute("compute_capability", major + "." + minor)
                    .withAttribute("multiprocessors", Integer.toString(multiprocessors))
                    .withAttribute("warp_size", Integer.toString(attribute(device, HipApi.ATTRIBUTE_WARP_SIZE)));
            return architecture(device).map(known::withArchitecture).orElse(known);
        }
    }

    /** Only the properties structure has the name. It is searched for, since its offset depends on the release. */
    Optional<String> architecture(int device) {
        try (Scratch scratch = Scratch.open()) {
            long properties = scratch.allocate(PROPERTIES_ROOM);
            if (api.hipGetDeviceProperties(properties, device) != 0) {
                return Optional.empty();
            }
            byte[] afterName = scratch.getBytes(properties + NAME_BYTES, PROPERTIES_ROOM - NAME_BYTES);
            return ARCHITECTURE
                    .matcher(new String(afterName, ISO_8859_1))
                    .results()
                    .map(MatchResult::group)
                    .findFirst();
        } catch (UnsupportedFeatureException lacksSymbol) {
            return Optional.empty();
        }
    }

    private int attribute(int device, int attribute) {
        OptionalInt value = CallChecks.intIfKnown(out -> api.hipDeviceGetAttribute(out, attribute, device));
        if (value.isEmpty()) {
            HipErrors.forget(api);
        }
        return value.orElse(0);
    }

    boolean allHave(int attribute) {
        return IntStream.range(0, count).allMatch(device -> attribute(device, attribute) != 0);
    }

    @Override
    public long bind(int device) {
        warmUp.ensure(device);
        int previous;
        try (Scratch scratch = Scratch.open()) {
            long out = scratch.word();
            checks.check(api.hipGetDevice(out), device, "hipGetDevice");
            previous = scratch.getInt(out);
        }
        if (previous == device) {
            return UNCHANGED;
        }
        checks.check(api.hipSetDevice(device), device, "hipSetDevice");
        return previous;
    }

    @Override
    public void restore(long token) {
        if (token != UNCHANGED) {
            checks.check(api.hipSetDevice((int) token), (int) token, "hipSetDevice");
        }
    }
}
