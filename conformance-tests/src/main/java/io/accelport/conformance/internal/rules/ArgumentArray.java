package io.accelport.conformance.internal.rules;

import io.accelport.spi.kernel.KernelArguments;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The arguments of a launch, as the core would pass them. */
final class ArgumentArray implements KernelArguments {
    private record Argument(
            Kind kind, long bits, long extent, @Nullable ByteBuffer structure, int alignment) {}

    private final List<Argument> arguments = new ArrayList<>();

    ArgumentArray address(long address, long extent) {
        arguments.add(new Argument(Kind.ADDRESS, address, extent, null, Long.BYTES));
        return this;
    }

    ArgumentArray number(Kind kind, long bits) {
        arguments.add(new Argument(kind, bits, 0, null, kind.bytes()));
        return this;
    }

    ArgumentArray structure(ByteBuffer bytes, int alignment) {
        arguments.add(new Argument(Kind.STRUCTURE, 0, 0, bytes, alignment));
        return this;
    }

    @Override
    public int count() {
        return arguments.size();
    }

    @Override
    public Kind kind(int index) {
        return arguments.get(index).kind();
    }

    @Override
    public long bits(int index) {
        return arguments.get(index).bits();
    }

    @Override
    public long extent(int index) {
        return arguments.get(index).extent();
    }

    @Override
    public int size(int index) {
        return kind(index) == Kind.STRUCTURE
                ? structure(index).capacity()
                : kind(index).bytes();
    }

    @Override
    public int alignment(int index) {
        return arguments.get(index).alignment();
    }

    @Override
    public ByteBuffer structure(int index) {
        ByteBuffer bytes = arguments.get(index).structure();
        return bytes != null ? bytes : KernelArguments.super.structure(index);
    }
}
