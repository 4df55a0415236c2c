package io.accelport.spi.kernel;

import io.accelport.spi.BadArgumentException;
import io.accelport.spi.kernel.KernelArguments.Kind;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What is known about one parameter of a kernel. A name that is not known is empty, and a size that is not known is 0.
 * Immutable.
 *
 * @since 0.2
 */
public final class KernelParameter {
    private final String name;
    private final String typeName;
    private final @Nullable Kind kind;
    private final int size;
    private final int alignment;

    private KernelParameter(String name, String typeName, @Nullable Kind kind, int size, int alignment) {
        if (size < 0 || alignment < 0 || Integer.bitCount(alignment) > 1) {
            throw new BadArgumentException("The parameter '" + name + "' cannot have " + size
                    + " bytes and an alignment of " + alignment + ".");
        }
        this.name = Objects.requireNonNull(name, "name");
        this.typeName = Objects.requireNonNull(typeName, "typeName");
        this.kind = kind;
        this.size = size;
        this.alignment = alignment;
    }

    /** Describes a pointer or a number, or a structure of unknown size. */
    public static KernelParameter of(String name, Kind kind) {
        return new KernelParameter(name, "", kind, kind.bytes(), kind.bytes());
    }

    /** Describes a structure or vector that is passed by value. An alignment of 0 leaves that to the argument. */
    public static KernelParameter ofStructure(String name, int size, int alignment) {
        return new KernelParameter(name, "", Kind.STRUCTURE, size, alignment);
    }

    /** Describes a parameter of unknown type, which takes any argument of this size. */
    public static KernelParameter ofSize(String name, int size) {
        return new KernelParameter(name, "", null, size, 0);
    }

    /**
     * Reads a parameter list as OpenCL C writes it, such as {@code "global const float *x, int n"}. Qualifiers may be left
     * out. A {@code local} pointer is skipped, since it takes no argument. {@code struct NAME} is a structure of any size,
     * and {@code ACCELPORT_ASSERT_PARAMETERS} stands for the two parameters of a kernel that asserts.
     *
     * @throws BadArgumentException if a parameter has no name, or a type that is not built in
     */
    public static List<KernelParameter> parseAll(String declarations) {
        return ParameterDeclarations.parse(declarations);
    }

    /**
     * Describes a parameter by the name of a built-in OpenCL C type, such as {@code uint}, {@code float4} or any pointer.
     * The result is empty for another type, such as the name that a {@code typedef} gives.
     */
    public static Optional<KernelParameter> ofType(String name, String typeName) {
        return ParameterDeclarations.ofType(name, typeName);
    }

    /** Returns a copy with the type as the source spells it, for messages. */
    public KernelParameter withTypeName(String typeName) {
        return new KernelParameter(name, typeName, kind, size, alignment);
    }

    /** Returns the name in the source. */
    public String name() {
        return name;
    }

    /** Returns the type as the source spells it. */
    public String typeName() {
        return typeName;
    }

    /** Returns the kind of argument that the parameter takes. */
    public Optional<Kind> kind() {
        return Optional.ofNullable(kind);
    }

    /** Returns the size in bytes. */
    public int size() {
        return size;
    }

    /** Returns the alignment in bytes. */
    public int alignment() {
        return alignment;
    }

    /**
     * Tells whether an argument fits. A small structure also takes an integer of its own size, which holds the packed
     * fields.
     */
    public boolean accepts(Kind argumentKind, int argumentSize) {
        if (size != 0 && size != argumentSize) {
            return false;
        }
        return kind == null || kind == argumentKind || (kind == Kind.STRUCTURE && size != 0 && isInteger(argumentKind));
    }

    private static boolean isInteger(Kind kind) {
        return kind == Kind.INT8 || kind == Kind.INT16 || kind == Kind.INT32 || kind == Kind.INT64;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof KernelParameter that
                && name.equals(that.name)
                && typeName.equals(that.typeName)
                && kind == that.kind
                && size == that.size
                && alignment == that.alignment;
    }

    @Override
    public int hashCode() {
        return Objects.hash(name, typeName, kind, size, alignment);
    }

    /** Returns a declaration, such as {@code float by}. */
    @Override
    public String toString() {
        return ((typeName.isEmpty() ? plainTypeName() : typeName) + " " + name).strip();
    }

    private String plainTypeName() {
        if (kind == null) {
            return size == 0 ? "any" : size + "-byte";
        }
        return switch (kind) {
            case ADDRESS -> "void*";
            case INT8 -> "char";
            case INT16 -> "short";
            case INT32 -> "int";
            case INT64 -> "long";
            case FLOAT32 -> "float";
            case FLOAT64 -> "double";
            case STRUCTURE -> "struct";
        };
    }
}
