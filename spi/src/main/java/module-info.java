/** What a vendor implements to bring an accelerator to Accelport. */
@SuppressWarnings("module") // The modules that it exports to are built later.
module io.accelport.spi {
    requires static org.jspecify;
    // Host memory needs sun.misc.Unsafe before Java 22.
    requires jdk.unsupported;

    exports io.accelport.spi;
    exports io.accelport.spi.collective;
    exports io.accelport.spi.kernel;
    exports io.accelport.spi.memory;
    exports io.accelport.spi.internal to
            io.accelport.allocator,
            io.accelport.osgi,
            io.accelport.plugin.support,
            io.accelport.registry,
            io.accelport.runtime,
            io.accelport.transport;
}
