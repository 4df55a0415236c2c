package io.accelport.plugin.support;

import java.util.function.BooleanSupplier;

/**
 * Counts a driver's users across class loaders, each of which may have its own copy of this class.
 *
 * <p>What all copies share is the JDK, so the count is a system property and its lock is the interned key. The count is
 * negative while the driver belongs to other code. Other releases of this class depend on that form.
 */
final class InitializationCount {
    private InitializationCount() {}

    static void increment(String library, BooleanSupplier initialize) {
        String key = key(library);
        synchronized (key) {
            int count = Integer.getInteger(key, 0);
            boolean ours = count == 0 ? initialize.getAsBoolean() : count > 0;
            System.setProperty(key, Integer.toString(ours ? count + 1 : count - 1));
        }
    }

    static void decrement(String library, Runnable finish) {
        String key = key(library);
        synchronized (key) {
            int count = Integer.getInteger(key, 0);
            if (Math.abs(count) > 1) {
                System.setProperty(key, Integer.toString(count - Integer.signum(count)));
                return;
            }
            System.clearProperty(key);
            if (count == 1) {
                finish.run();
            }
        }
    }

    private static String key(String library) {
        return ("io.accelport.users." + library).intern();
    }
}
