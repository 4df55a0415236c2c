/** A strict test device with streams stepped by hand and injected faults. */
module io.accelport.plugin.sim {
    requires static com.google.auto.service;
    requires static org.jspecify;
    requires transitive io.accelport.spi;

    exports io.accelport.plugin.sim;

    provides io.accelport.spi.BackendProvider with
            io.accelport.plugin.sim.SimProvider;
}
