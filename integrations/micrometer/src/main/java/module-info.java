/** Publishes memory, swaps and lost devices as Micrometer meters. */
// Micrometer names its module only in its manifest.
@SuppressWarnings("requires-transitive-automatic")
module io.accelport.micrometer {
    requires static org.jspecify;
    requires transitive io.accelport.runtime;
    requires transitive micrometer.core;

    exports io.accelport.micrometer;
}
