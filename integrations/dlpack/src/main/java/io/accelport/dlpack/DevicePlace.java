package io.accelport.dlpack;

import io.accelport.spi.DeviceId;

/** Where DLPack says that memory is: its {@code DLDevice}. */
record DevicePlace(int type, int id) {
    static final int CPU = 1;
    static final int CUDA = 2;
    static final int CUDA_HOST = 3;
    static final int ROCM = 10;
    static final int ROCM_HOST = 11;
    static final int EXTENSION = 12;
    static final int CUDA_MANAGED = 13;

    /** OpenCL is an extension too, because DLPack's own code for it means a {@code cl_mem}, and ours are addresses. */
    static DevicePlace of(DeviceId device) {
        return switch (device.type().name()) {
            case "host" -> new DevicePlace(CPU, 0);
            case "cuda" -> new DevicePlace(CUDA, device.ordinal());
            case "hip" -> new DevicePlace(ROCM, device.ordinal());
            default -> new DevicePlace(EXTENSION, device.ordinal());
        };
    }

    boolean isReachableFrom(DeviceId device) {
        DevicePlace own = of(device);
        return switch (type) {
            case CPU, CUDA_HOST, ROCM_HOST -> own.type == CPU;
            case CUDA_MANAGED -> own.type == CUDA;
            default -> equals(own);
        };
    }

    @Override
    public String toString() {
        return switch (type) {
            case CPU, CUDA_HOST, ROCM_HOST -> "the host";
            case CUDA, CUDA_MANAGED -> "cuda:" + id;
            case ROCM -> "hip:" + id;
            default -> "device " + id + " of DLPack's type " + type;
        };
    }
}
