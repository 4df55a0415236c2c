/** Settings and the caching allocators, in addresses and handles only. */
@SuppressWarnings("module") // The modules that it exports to are built later.
module io.accelport.allocator {
    requires static org.jspecify;
    requires org.slf4j;
    requires transitive io.accelport.spi;

    exports io.accelport.allocator;
    exports io.accelport.allocator.report;
    exports io.accelport.allocator.internal.cache to
            io.accelport.runtime;
    exports io.accelport.allocator.internal.settings to
            io.accelport.runtime;
}
