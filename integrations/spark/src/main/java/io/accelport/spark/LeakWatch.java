package io.accelport.spark;

import io.accelport.runtime.Accelport;
import io.accelport.runtime.Device;
import io.accelport.runtime.OpenHandle;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Compares a device's open handles before and after its tasks. Tasks that share a device cannot be told apart, so they are
 * judged together, when the last of them ends.
 */
final class LeakWatch {
    private static final int MOST_NAMED = 20;

    private final Accelport port;
    private final Map<Device, Spell> busy = new HashMap<>();

    /** A time during which a device always had a task. */
    private static final class Spell {
        final Map<String, Integer> before = new HashMap<>();
        final List<String> firstTasks = new ArrayList<>();
        long tasks;
        int running;
    }

    LeakWatch(Accelport port) {
        this.port = port;
    }

    synchronized void started(Device device, String task) {
        Spell spell = busy.computeIfAbsent(device, unused -> new Spell());
        if (spell.running++ == 0) {
            openOn(device).forEach(handle -> spell.before.merge(handle, 1, Integer::sum));
        }
        if (spell.tasks++ < MOST_NAMED) {
            spell.firstTasks.add(task);
        }
    }

    /** Returns the report, if there is one to make. */
    synchronized Optional<String> ended(Device device) {
        Spell spell = busy.get(device);
        if (spell == null || --spell.running > 0) {
            return Optional.empty();
        }
        busy.remove(device);
        List<String> leaks = new ArrayList<>();
        for (String handle : openOn(device)) {
            if (spell.before.merge(handle, -1, Integer::sum) < 0) {
                leaks.add(handle);
            }
        }
        return leaks.isEmpty()
                ? Optional.empty()
                : Optional.of(list(spell.firstTasks, spell.tasks) + " left open: " + list(leaks, leaks.size()) + ".");
    }

    private List<String> openOn(Device device) {
        return port.openHandles().stream()
                .filter(handle -> handle.device().equals(device.id()))
                .map(OpenHandle::toString)
                .toList();
    }

    private static String list(List<String> items, long total) {
        String first = String.join("; ", items.subList(0, Math.min(items.size(), MOST_NAMED)));
        return total > MOST_NAMED ? first + "; and " + (total - MOST_NAMED) + " more" : first;
    }
}
