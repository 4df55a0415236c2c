package io.accelport.system.kernels;

import static org.assertj.core.api.Assertions.assertThat;

import io.accelport.conformance.internal.rules.ProductCase;
import io.accelport.plugin.opencl.OpenClProvider;
import io.accelport.runtime.Accelport;
import io.accelport.runtime.Device;
import io.accelport.runtime.DeviceBuffer;
import io.accelport.runtime.DeviceSlice;
import io.accelport.runtime.DeviceStream;
import io.accelport.spi.Backend;
import io.accelport.spi.BackendProvider;
import io.accelport.spi.DeviceKind;
import io.accelport.spi.DeviceProperties;
import io.accelport.spi.ElementType;
import io.accelport.spi.kernel.Gemm;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Compares a device's products with those in double precision. As a program, it does so on {@code opencl:0}. */
final class Products {
    private Products() {}

    public static void main(String[] implementation) {
        BackendProvider cpu = new OpenClProvider();
        BackendProvider gpu = posingAsGpu(BackendProvider.class, new OpenClProvider());
        if (implementation[0].equals("library")) {
            expectOnOpenCl(cpu, "library", "CLBlast", ElementType.FLOAT32);
        } else {
            ElementType[] types = {ElementType.FLOAT32, ElementType.FLOAT16, ElementType.BFLOAT16};
            expectOnOpenCl(cpu, "auto", "portable kernel", types);
            expectOnOpenCl(gpu, "kernel", "portable kernel", types);
        }
    }

    private static void expectOnOpenCl(BackendProvider provider, String option, String name, ElementType... types) {
        try (Accelport port = Accelport.open(
                options -> options.onlyGivenProviders().provider(provider).backendOption("opencl", "gemm", option))) {
            for (ElementType type : types) {
                assertThat(port.device("opencl:0").gemmImplementation(type).name())
                        .isEqualTo(name);
                expectAllRight(port.device("opencl:0"), type);
            }
        }
    }

    /** The kernel has another form for GPUs, which a driver for the CPU runs as well. */
    private static <T> T posingAsGpu(Class<T> type, Object target) {
        Set<String> onTheWay = Set.of("open", "devices");
        return type.cast(Proxy.newProxyInstance(
                Backend.class.getClassLoader(), new Class<?>[] {type}, (proxy, method, arguments) -> {
                    try {
                        Object result = method.invoke(target, arguments);
                        if (result instanceof DeviceProperties properties) {
                            return properties.withKind(DeviceKind.GPU);
                        }
                        return onTheWay.contains(method.getName())
                                ? posingAsGpu(method.getReturnType(), result)
                                : result;
                    } catch (InvocationTargetException e) {
                        throw e.getCause();
                    }
                }));
    }

    static void expectAllRight(Device device, ElementType type) {
        List<Gemm.Builder> products = new ArrayList<>();
        int[][] sizes = {{1, 1, 1}, {1, 33, 20}, {33, 1, 20}, {6, 16, 16}, {3, 4, 0}, {0, 4, 3}, {101, 150, 141}};
        for (int i = 0; i < 4; i++) {
            for (int[] size : sizes) {
                products.add(Gemm.builder(size[0], size[1], size[2]).transpose(i >= 2, i % 2 == 1));
            }
            products.add(Gemm.builder(19, 37, 18)
                    .transpose(i >= 2, i % 2 == 1)
                    .alpha(-0.5f)
                    .beta(2)
                    .leadingDimensions(41, 43, 47)
                    .batch(3));
        }
        products.add(Gemm.builder(3, 4, 0).beta(2));
        products.add(Gemm.builder(5, 7, 3).batch(3, 0, 21, 35));
        products.add(Gemm.builder(6, 8, 6).leadingDimensions(6, 24, 24).batch(3, 36, 8, 8));
        products.add(Gemm.builder(64, 128, 64).batch(3, 4100, 8200, 8300));
        try (DeviceStream stream = device.newStream()) {
            products.forEach(product -> expectRight(stream, product.type(type).build()));
        }
    }

    static void expectRight(DeviceStream stream, Gemm gemm) {
        ProductCase product = new ProductCase(gemm, -1, 1);
        byte[] result = product.bytes(2);
        try (DeviceBuffer a = stream.allocate(product.bytes(0).length);
                DeviceBuffer b = stream.allocate(product.bytes(1).length);
                DeviceBuffer c = stream.allocate(result.length)) {
            stream.copy(product.bytes(0), a);
            stream.copy(product.bytes(1), b);
            stream.copy(result, c);
            stream.gemm(gemm, inside(a, product), inside(b, product), inside(c, product));
            stream.copy(c, result);
        }
        product.expectResult(result);
    }

    private static DeviceSlice inside(DeviceBuffer buffer, ProductCase product) {
        return buffer.slice(product.marginBytes(), buffer.size() - 2 * product.marginBytes());
    }
}
