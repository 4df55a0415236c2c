/** Huawei Ascend NPUs, through AscendCL and HCCL. */
module io.accelport.plugin.npu {
    requires static com.google.auto.service;
    requires static org.jspecify;
    requires io.accelport.plugin.support;
    requires io.accelport.spi;

    provides io.accelport.spi.BackendProvider with
            io.accelport.plugin.npu.NpuProvider;
}
