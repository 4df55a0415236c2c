/** Finds, binds and unloads a vendor's native library. */
@SuppressWarnings("module") // The modules that it exports to are built later.
module io.accelport.plugin.support {
    requires static org.jspecify;
    requires transitive io.accelport.spi;
    requires com.sun.jna;
    requires org.objectweb.asm;

    exports io.accelport.plugin.support;
    exports io.accelport.plugin.support.backend;

    // Not API. It still stays compatible, because a plugin's jar is upgraded apart from this one.
    exports io.accelport.plugin.support.gpu to
            io.accelport.plugin.cuda,
            io.accelport.plugin.hip;
}
