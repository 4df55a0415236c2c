package io.accelport.dlpack;

import static java.util.Map.entry;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HeaderTest {
    private static final List<Map.Entry<String, Number>> FACTS = List.of(
            entry("DLPACK_MAJOR_VERSION", Form.MAJOR_VERSION),
            entry("DLPACK_MINOR_VERSION", Form.MINOR_VERSION),
            entry("DLPACK_FLAG_BITMASK_READ_ONLY", Form.READ_ONLY),
            entry("sizeof(DLManagedTensor)", Form.LEGACY.size),
            entry("offsetof(DLManagedTensor, dl_tensor)", Form.LEGACY.tensor),
            entry("offsetof(DLManagedTensor, deleter)", Form.LEGACY.deleter),
            entry("sizeof(DLManagedTensorVersioned)", Form.VERSIONED.size),
            entry("offsetof(DLManagedTensorVersioned, dl_tensor)", Form.VERSIONED.tensor),
            entry("offsetof(DLManagedTensorVersioned, deleter)", Form.VERSIONED.deleter),
            entry("offsetof(DLManagedTensorVersioned, version.major)", Form.MAJOR),
            entry("offsetof(DLManagedTensorVersioned, version.minor)", Form.MINOR),
            entry("offsetof(DLManagedTensorVersioned, flags)", Form.FLAGS),
            entry("offsetof(DLTensor, data)", TensorStruct.DATA),
            entry("offsetof(DLTensor, device.device_type)", TensorStruct.DEVICE_TYPE),
            entry("offsetof(DLTensor, device.device_id)", TensorStruct.DEVICE_ID),
            entry("offsetof(DLTensor, ndim)", TensorStruct.DIMENSIONS),
            entry("offsetof(DLTensor, dtype.code)", TensorStruct.CODE),
            entry("offsetof(DLTensor, dtype.bits)", TensorStruct.BITS),
            entry("offsetof(DLTensor, dtype.lanes)", TensorStruct.LANES),
            entry("offsetof(DLTensor, shape)", TensorStruct.SHAPE),
            entry("offsetof(DLTensor, strides)", TensorStruct.STRIDES),
            entry("offsetof(DLTensor, byte_offset)", TensorStruct.BYTE_OFFSET),
            entry("kDLCPU", DevicePlace.CPU),
            entry("kDLCUDA", DevicePlace.CUDA),
            entry("kDLCUDAHost", DevicePlace.CUDA_HOST),
            entry("kDLCUDAManaged", DevicePlace.CUDA_MANAGED),
            entry("kDLROCM", DevicePlace.ROCM),
            entry("kDLROCMHost", DevicePlace.ROCM_HOST),
            entry("kDLExtDev", DevicePlace.EXTENSION),
            entry("kDLBfloat", DataType.BFLOAT16.code()));

    @Test
    void everyOffsetAndCodeAgreesWithTheRealHeader(@TempDir Path folder) throws Exception {
        StringBuilder source = new StringBuilder();
        for (Map.Entry<String, Number> fact : FACTS) {
            source.append("_Static_assert(" + fact.getKey() + " == " + fact.getValue() + ", \"differs\");\n");
        }
        Path file = Files.writeString(folder.resolve("facts.c"), source);
        Path header = Tools.require("include/dlpack/dlpack.h");
        Tools.run(new ProcessBuilder("gcc", "-fsyntax-only", "-include", header.toString(), file.toString()));
    }
}
