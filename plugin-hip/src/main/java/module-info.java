/** AMD GPUs, through the HIP runtime and RCCL. */
module io.accelport.plugin.hip {
    requires static com.google.auto.service;
    requires static org.jspecify;
    requires io.accelport.plugin.support;
    requires io.accelport.spi;

    provides io.accelport.spi.BackendProvider with
            io.accelport.plugin.hip.HipProvider;
}
