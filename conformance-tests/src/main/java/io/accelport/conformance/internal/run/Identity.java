package io.accelport.conformance.internal.run;

import io.accelport.conformance.internal.rig.Expect;
import io.accelport.conformance.internal.rig.Subject;
import io.accelport.spi.Backend;
import io.accelport.spi.BackendUnavailableException;
import io.accelport.spi.DeviceProperties;
import java.util.ArrayList;
import java.util.List;

/**
 * What a run was made on.
 *
 * @param reason why the backend is not open; empty if it is
 */
public record Identity(State state, String reason, String driver, List<DeviceProperties> devices) {
    /** What came of opening the backend. */
    public enum State {
        OPEN,
        /** It has no driver or no device here. */
        UNAVAILABLE,
        /** It threw something else, hung or crashed. */
        BROKEN
    }

    public static Identity notOpen(State state, String reason) {
        return new Identity(state, reason, "", List.of());
    }

    /** Whatever goes wrong after the open is left for the rules to find and name. */
    static Identity of(Subject subject) {
        Backend backend;
        try {
            backend = subject.provider().open(subject.context());
            if (backend.devices().count() <= 0) {
                return notOpen(State.UNAVAILABLE, "The backend has no device.");
            }
        } catch (BackendUnavailableException e) {
            return notOpen(State.UNAVAILABLE, String.valueOf(e.getMessage()));
        } catch (RuntimeException | Error e) {
            return notOpen(State.BROKEN, "Opening it threw " + Expect.describe(e));
        }
        String driver = "";
        List<DeviceProperties> devices = new ArrayList<>();
        try {
            driver = String.valueOf(backend.driver());
            for (int i = 0; i < backend.devices().count(); i++) {
                DeviceProperties properties = backend.devices().properties(i);
                devices.add(DeviceProperties.of(properties.name(), properties.totalBytes()));
            }
        } catch (RuntimeException | Error e) {
            devices.add(DeviceProperties.of("unknown (" + Expect.describe(e) + ")", 0));
        }
        // The JVM ends next, so that a close that hangs or crashes costs only the rules that reach it.
        return new Identity(State.OPEN, "", driver, devices);
    }

    List<String> toWords() {
        List<String> words = new ArrayList<>(List.of(state.name(), reason, driver));
        devices.forEach(device -> words.addAll(List.of(device.name(), Long.toString(device.totalBytes()))));
        return words;
    }

    static Identity fromWords(List<String> words) {
        List<DeviceProperties> devices = new ArrayList<>();
        for (int i = 3; i < words.size(); i += 2) {
            devices.add(DeviceProperties.of(words.get(i), Long.parseLong(words.get(i + 1))));
        }
        return new Identity(State.valueOf(words.get(0)), words.get(1), words.get(2), devices);
    }
}
