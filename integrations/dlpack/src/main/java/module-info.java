/** Exchanges device buffers with other libraries through DLPack. */
module io.accelport.dlpack {
    requires static org.jspecify;
    requires static transitive io.accelport.transport;
    requires transitive io.accelport.runtime;
    requires com.sun.jna;

    exports io.accelport.dlpack;

    opens io.accelport.dlpack to
            com.sun.jna;
}
