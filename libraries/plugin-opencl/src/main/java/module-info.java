/** Devices of any OpenCL driver that has shared virtual memory. */
module io.accelport.plugin.opencl {
    requires static com.google.auto.service;
    requires static org.jspecify;
    requires io.accelport.plugin.support;

    provides io.accelport.spi.BackendProvider with
            io.accelport.plugin.opencl.OpenClProvider;
}
