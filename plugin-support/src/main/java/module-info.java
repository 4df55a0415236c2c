/** Finds, binds and unloads a vendor's native library. */
module io.accelport.plugin.support {
    requires static org.jspecify;
    requires transitive io.accelport.spi;
    requires com.sun.jna;
    requires org.objectweb.asm;

    exports io.accelport.plugin.support;
    exports io.accelport.plugin.support.backend;
    exports io.accelport.plugin.support.gpu;
}
