/** The CPU as an asynchronous backend. */
module io.accelport.plugin.host {
    requires static com.google.auto.service;
    requires static org.jspecify;
    requires io.accelport.spi;
    // Only virtual memory needs native calls.
    requires static io.accelport.plugin.support;
    // For the size of the machine's memory.
    requires jdk.management;

    provides io.accelport.spi.BackendProvider with
            io.accelport.plugin.host.HostProvider;
}
