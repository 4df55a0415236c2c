/** Finds providers, indexes them by device type and swaps them. */
@SuppressWarnings("module") // The modules that it exports to are built later.
module io.accelport.registry {
    requires static org.jspecify;
    requires transitive io.accelport.spi;
    requires org.slf4j;

    exports io.accelport.registry;
    exports io.accelport.registry.internal.discovery to
            io.accelport.runtime,
            io.accelport.osgi;
    exports io.accelport.registry.internal.table to
            io.accelport.runtime,
            io.accelport.osgi;
    exports io.accelport.registry.internal.folder to
            io.accelport.runtime;

    uses io.accelport.spi.BackendProvider;
}
