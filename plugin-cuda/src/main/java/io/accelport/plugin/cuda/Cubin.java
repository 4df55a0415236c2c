package io.accelport.plugin.cuda;

import io.accelport.plugin.support.backend.ElfFile;
import io.accelport.plugin.support.gpu.ParameterSlot;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;

/**
 * Reads a kernel's parameters from a cubin, for drivers before 12.4, which cannot be asked. Each attribute in the kernel's
 * section has a format, an id and 16 bits, which in one format are the length of what follows.
 */
final class Cubin {
    private static final int WITH_LENGTH = 4;
    private static final int ONE_PARAMETER = 0x17;
    private static final int ONE_PARAMETER_BYTES = 12;
    private static final int ALL_PARAMETERS_SIZE = 0x19;

    private Cubin() {}

    /** NVIDIA does not document the format, so the answer counts only if the parameters add up to the stated size. */
    static Optional<List<ParameterSlot>> slots(ByteBuffer cubin, String symbol) {
        return ElfFile.section(cubin, ".nv.info." + symbol).flatMap(Cubin::slots);
    }

    private static Optional<List<ParameterSlot>> slots(ByteBuffer info) {
        TreeMap<Integer, ParameterSlot> slots = new TreeMap<>();
        int stated = 0;
        for (int at = 0; at + Integer.BYTES <= info.limit(); ) {
            int id = info.get(at + 1);
            int value = info.getChar(at + 2);
            int length = info.get(at) == WITH_LENGTH ? value : 0;
            at += Integer.BYTES;
            if (id == ONE_PARAMETER && length == ONE_PARAMETER_BYTES && at + length <= info.limit()) {
                slots.put(
                        (int) info.getChar(at + 4),
                        new ParameterSlot(info.getChar(at + 6), info.getInt(at + 8) >>> 18, ParameterSlot.UNKNOWN));
            } else if (id == ALL_PARAMETERS_SIZE) {
                stated = value;
            }
            at += length;
        }
        boolean addsUp = slots.isEmpty()
                ? stated == 0
                : slots.lastKey() == slots.size() - 1
                        && slots.lastEntry().getValue().offset()
                                        + slots.lastEntry().getValue().size()
                                == stated;
        return addsUp ? Optional.of(List.copyOf(slots.values())) : Optional.empty();
    }
}
