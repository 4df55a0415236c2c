/** What a framework calls: devices, guards, streams, events and buffers. */
module io.accelport.runtime {
    requires static jdk.jfr;
    requires static org.jspecify;
    requires transitive io.accelport.spi;
    requires transitive io.accelport.registry;
    requires transitive io.accelport.allocator;
    requires org.slf4j;

    exports io.accelport.runtime;
    exports io.accelport.runtime.plan;
}
