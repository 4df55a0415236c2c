package io.accelport.plugin.opencl;

import io.accelport.spi.BadArgumentException;
import io.accelport.spi.kernel.KernelArguments.Kind;
import io.accelport.spi.kernel.KernelParameter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * Finds what a kernel's parameters take. For a structure or a {@code typedef} OpenCL tells only the name, and some drivers
 * take a value of any size for one. So the source is built again, with an empty kernel for each such type whose required
 * block size spells out the type's size and class. That kernel is never run.
 */
final class ParameterTypes {
    /** Each number is split into two sides, since a compiler may refuse a block that no device can run. */
    private static final int RADIX = 64;

    // The classes of GCC's and Clang's __builtin_classify_type.
    private static final int FIRST_INTEGER_CLASS = 1;
    private static final int LAST_INTEGER_CLASS = 4;
    private static final int REAL_CLASS = 8;

    private final Programs programs;

    /** By program and type name: the function from a parameter's name to its description. */
    private final Map<Long, Map<String, Function<String, KernelParameter>>> ownTypes = new ConcurrentHashMap<>();

    ParameterTypes(Programs programs) {
        this.programs = programs;
    }

    List<KernelParameter> of(int device, KernelInfo info) {
        int[] spaces = info.addressSpaces();
        Map<String, Function<String, KernelParameter>> known =
                ownTypes.computeIfAbsent(info.program(), program -> new ConcurrentHashMap<>());
        List<String> unknown = IntStream.range(0, spaces.length)
                .filter(index -> spaces[index] == OpenClApi.CL_KERNEL_ARG_ADDRESS_PRIVATE && !info.takesAnObject(index))
                .mapToObj(info::parameterType)
                .filter(type -> KernelParameter.ofType("", type).isEmpty() && !known.containsKey(type))
                .distinct()
                .toList();
        if (!unknown.isEmpty()) {
            probe(device, info, unknown, known);
        }
        List<KernelParameter> parameters = new ArrayList<>();
        for (int index = 0; index < spaces.length; index++) {
            String name = info.parameterName(index);
            String type = info.parameterType(index);
            if (spaces[index] == 0 || info.takesAnObject(index)) {
                parameters.add(KernelParameter.ofSize(name, 0).withTypeName(type));
            } else if (spaces[index] == OpenClApi.CL_KERNEL_ARG_ADDRESS_PRIVATE) {
                parameters.add(KernelParameter.ofType(name, type)
                        .orElseGet(() -> known.getOrDefault(type, ParameterTypes::ofAnyType)
                                .apply(name)
                                .withTypeName(type)));
            } else if (spaces[index] != OpenClApi.CL_KERNEL_ARG_ADDRESS_LOCAL) {
                parameters.add(KernelParameter.of(name, Kind.ADDRESS).withTypeName(type));
            }
        }
        return parameters;
    }

    void forget(long program) {
        ownTypes.remove(program);
    }

    private void probe(
            int device, KernelInfo info, List<String> types, Map<String, Function<String, KernelParameter>> known) {
        StringBuilder source = new StringBuilder(programs.info(info.program(), OpenClApi.CL_PROGRAM_SOURCE) + "\n");
        for (int i = 0; i < types.size(); i++) {
            source.append(probeKernels(types.get(i), i));
        }
        String options = programs.buildInfo(device, info.program(), OpenClApi.CL_PROGRAM_BUILD_OPTIONS);
        long program;
        try {
            program = programs.build(device, source.toString(), options.replace("-cl-kernel-arg-info", "") + " -w");
        } catch (BadArgumentException notClang) {
            types.forEach(type -> known.put(type, ParameterTypes::ofAnyType));
            return;
        }
        try {
            for (int i = 0; i < types.size(); i++) {
                long[] digits = requiredBlock(device, info, program, "accelport_size_" + i);
                long typeClass = requiredBlock(device, info, program, "accelport_class_" + i)[0] - 2;
                known.put(types.get(i), describe((int) ((digits[0] - 1) * RADIX + digits[1] - 1), typeClass));
            }
        } finally {
            programs.api().clReleaseProgram(program);
        }
    }

    private static String probeKernels(String type, int number) {
        return String.format(Locale.ROOT, """

                __attribute__((reqd_work_group_size(sizeof(%1$s) / %3$d + 1, sizeof(%1$s) %% %3$d + 1, 1)))
                __kernel void accelport_size_%2$d(__global int *unused) {}
                __attribute__((reqd_work_group_size(__builtin_classify_type(*(%1$s *)0) + 2, 1, 1)))
                __kernel void accelport_class_%2$d(__global int *unused) {}
                """, type, number, RADIX);
    }

    private long[] requiredBlock(int device, KernelInfo like, long program, String name) {
        long kernel = programs.createKernel(device, program, name);
        try {
            return new KernelInfo(like.api(), like.deviceId(), kernel).requiredBlock();
        } finally {
            like.api().clReleaseKernel(kernel);
        }
    }

    private static Function<String, KernelParameter> describe(int size, long typeClass) {
        if (size <= 0) {
            return ParameterTypes::ofAnyType;
        }
        boolean real = typeClass == REAL_CLASS;
        if (!real && (typeClass < FIRST_INTEGER_CLASS || typeClass > LAST_INTEGER_CLASS)) {
            return name -> KernelParameter.ofStructure(name, size, 0);
        }
        Kind kind = switch (size) {
            case Byte.BYTES -> Kind.INT8;
            case Short.BYTES -> Kind.INT16;
            case Integer.BYTES -> real ? Kind.FLOAT32 : Kind.INT32;
            default -> real ? Kind.FLOAT64 : Kind.INT64;
        };
        return name -> KernelParameter.of(name, kind);
    }

    private static KernelParameter ofAnyType(String name) {
        return KernelParameter.ofSize(name, 0);
    }
}
