/** NVIDIA GPUs, through the CUDA driver API and NCCL. */
module io.accelport.plugin.cuda {
    requires static com.google.auto.service;
    requires static org.jspecify;
    requires io.accelport.plugin.support;
    requires io.accelport.spi;

    provides io.accelport.spi.BackendProvider with
            io.accelport.plugin.cuda.CudaProvider;
}
