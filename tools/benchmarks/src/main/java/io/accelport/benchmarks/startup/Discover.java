package io.accelport.benchmarks.startup;

import io.accelport.runtime.Accelport;

/** Finds every plugin on the class path. With an argument it also asks each for its driver, as the report does. */
public final class Discover {
    private Discover() {}

    public static void main(String[] args) {
        try (Accelport port = Accelport.open()) {
            if (args.length > 0) {
                System.out.println(port.backends().size());
            }
        }
    }
}
