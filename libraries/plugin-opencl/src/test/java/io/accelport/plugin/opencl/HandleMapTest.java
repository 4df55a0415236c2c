package io.accelport.plugin.opencl;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.Test;

class HandleMapTest {
    @Test
    void itAgreesWithAPlainMap() {
        Random random = new Random(1);
        Map<Long, Integer> model = new HashMap<>();
        HandleMap<Integer> handles = new HandleMap<>(new ConcurrentHashMap<>());
        for (int step = 0; step < 50_000; step++) {
            long handle = 64L * random.nextInt(300);
            int choice = random.nextInt(step < 1000 ? 2 : 400);
            if (choice == 0) {
                model.put(handle, step);
                handles.put(handle, step);
            } else if (choice == 2) {
                assertThat(handles.remove(handle)).isEqualTo(model.remove(handle));
            } else {
                assertThat(handles.get(handle)).isEqualTo(model.get(handle));
            }
        }
    }

    @Test
    void aHandleThatWasReadOnceIsNeverLookedUpAgain() {
        Map<Long, Long> all = new ConcurrentHashMap<>();
        HandleMap<Long> handles = new HandleMap<>(all);
        long[] keys = new Random(1).longs(5000).toArray();
        for (long key : keys) {
            handles.put(key, key);
            assertThat(handles.get(key)).isEqualTo(key);
        }

        all.clear();

        for (long key : keys) {
            assertThat(handles.get(key)).isEqualTo(key);
        }
    }
}
