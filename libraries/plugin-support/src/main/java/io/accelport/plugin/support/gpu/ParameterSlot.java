package io.accelport.plugin.support.gpu;

import io.accelport.plugin.support.internal.translate.EmbeddedSignature;
import io.accelport.spi.kernel.KernelArguments.Kind;
import io.accelport.spi.kernel.KernelParameter;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Where one parameter lies in the packed arguments, as the driver or the binary tells.
 *
 * @param type one of the constants here
 */
public record ParameterSlot(int offset, int size, char type) {
    /** The type where only the size is known. */
    public static final char UNKNOWN = '?';
    /** An address. */
    public static final char POINTER = 'p';
    /** An integer of any size. */
    public static final char INTEGER = 'i';
    /** A {@code float} or a {@code double}. */
    public static final char REAL = 'f';
    /** A structure or a vector. */
    public static final char STRUCTURE = 's';

    /** Joins the slots to the names and types that the compiler recorded, if it did. */
    static List<KernelParameter> describe(List<ParameterSlot> slots, Optional<EmbeddedSignature> recorded) {
        Optional<EmbeddedSignature> signature = recorded.filter(it -> it.types().length() == slots.size());
        List<String> names = signature.map(EmbeddedSignature::names).orElse(List.of());
        List<KernelParameter> parameters = new ArrayList<>();
        for (int i = 0; i < slots.size(); i++) {
            ParameterSlot slot = slots.get(i);
            char type = signature.isPresent() ? signature.get().types().charAt(i) : slot.type;
            parameters.add(slot.describe(names.isEmpty() ? "" : names.get(i), type));
        }
        return List.copyOf(parameters);
    }

    private KernelParameter describe(String name, char known) {
        // The true alignment divides the offset and the size, so this one leads to the same offset.
        int alignment = Integer.lowestOneBit(offset | size);
        if (known == STRUCTURE || size > Long.BYTES || Integer.bitCount(size) != 1 || alignment != size) {
            return KernelParameter.ofStructure(name, size, alignment);
        }
        return switch (known + "" + size) {
            case "p8" -> KernelParameter.of(name, Kind.ADDRESS);
            case "i1" -> KernelParameter.of(name, Kind.INT8);
            case "i2" -> KernelParameter.of(name, Kind.INT16);
            case "i4" -> KernelParameter.of(name, Kind.INT32);
            case "i8" -> KernelParameter.of(name, Kind.INT64);
            case "f4" -> KernelParameter.of(name, Kind.FLOAT32);
            case "f8" -> KernelParameter.of(name, Kind.FLOAT64);
            default -> KernelParameter.ofSize(name, size);
        };
    }
}
