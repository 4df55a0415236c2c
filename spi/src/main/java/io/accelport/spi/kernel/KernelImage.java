package io.accelport.spi.kernel;

import io.accelport.spi.BadArgumentException;
import io.accelport.spi.UnsupportedFeatureException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The code of a module, in one or several of the forms that backends take. A plugin is always given an image of one
 * form. If an image has several, its accessors describe the first. Immutable.
 */
public final class KernelImage {
    /** How the code is given. */
    public enum Form {
        /** What the vendor's compiler wrote, including assembly text that the driver finishes. */
        BINARY,
        /** Source text in the backend's own language. */
        SOURCE,
        /** Java objects, for a backend that runs on the host. */
        JAVA,
        /**
         * Source text in the portable subset of OpenCL C 1.2.
         *
         * @since 0.2
         */
        PORTABLE
    }

    /** One form. The code is a {@code byte[]}, a {@link SourceText} or a map of Java kernels. */
    private record Variant(Form form, Object code, String target) {}

    private final List<Variant> variants;

    private KernelImage(List<Variant> variants) {
        this.variants = variants;
    }

    private KernelImage(Form form, Object code) {
        this(List.of(new Variant(form, code, "")));
    }

    /** Wraps a copy of a compiled module. */
    public static KernelImage ofBinary(byte[] binary) {
        return new KernelImage(Form.BINARY, binary.clone());
    }

    /** Wraps source text in the backend's own language. */
    public static KernelImage ofSource(String source) {
        return ofSource(source, "");
    }

    /** Wraps source text and the options for its compiler. */
    public static KernelImage ofSource(String source, String buildOptions) {
        return new KernelImage(Form.SOURCE, new SourceText(source, buildOptions, "", Map.of()));
    }

    /**
     * Wraps source text in the portable subset of OpenCL C 1.2, which every backend with a compiler builds.
     *
     * @since 0.2
     */
    public static KernelImage ofPortable(String source) {
        return new KernelImage(Form.PORTABLE, new SourceText(source, "", SourceText.DEFAULT_FILE_NAME, Map.of()));
    }

    /** Wraps Java kernels under their names. */
    public static KernelImage ofJava(Map<String, JavaKernel> kernels) {
        return new KernelImage(Form.JAVA, Map.copyOf(kernels));
    }

    /**
     * Returns an image with the forms of both, which hold the same kernels. A device takes the best form that it can run:
     * a binary, then its own language, then portable source, then Java.
     *
     * @since 0.2
     */
    public KernelImage or(KernelImage other) {
        return new KernelImage(
                Stream.concat(variants.stream(), other.variants.stream()).toList());
    }

    /**
     * Returns a copy whose forms are only for one type of backend, such as {@code npu}, or for one {@linkplain
     * io.accelport.spi.DeviceProperties#architecture architecture} of it, such as {@code cuda:sm_90}.
     *
     * @throws BadArgumentException if the target is not {@code TYPE} or {@code TYPE:ARCHITECTURE}
     * @since 0.2
     */
    public KernelImage forTarget(String target) {
        String plain = target.strip().replaceAll("\\s*:\\s*", ":").toLowerCase(Locale.ROOT);
        if (!plain.matches("[a-z][\\w.-]*(:(?!\\d$)[^:].*)?")) {
            throw new BadArgumentException(
                    "A target is a backend's type, with or without an architecture, such as npu or"
                            + " cuda:sm_90, but this one is '" + target + "'.");
        }
        return map(variant -> new Variant(variant.form, variant.code, plain));
    }

    /**
     * Returns a copy whose source texts have this name in compiler messages and failed assertions.
     *
     * @since 0.2
     */
    public KernelImage withFileName(String fileName) {
        if (fileName.isBlank()) {
            throw new BadArgumentException("A source's file name cannot be blank.");
        }
        return mapSources(source -> source.withFileName(fileName));
    }

    /**
     * Returns a copy in whose source texts the name is a macro for an {@code int}.
     *
     * @since 0.2
     */
    public KernelImage withConstant(String name, int value) {
        return withConstant(name, SourceText.integerLiteral(value, Integer.MIN_VALUE, ""));
    }

    /**
     * Returns a copy in whose source texts the name is a macro for a {@code long}.
     *
     * @since 0.2
     */
    public KernelImage withConstant(String name, long value) {
        return withConstant(name, SourceText.integerLiteral(value, Long.MIN_VALUE, "L"));
    }

    /**
     * Returns a copy in whose source texts the name is a macro for a {@code float}.
     *
     * @since 0.2
     */
    public KernelImage withConstant(String name, float value) {
        return withConstant(name, SourceText.realLiteral(value, value + "f"));
    }

    /**
     * Returns a copy in whose source texts the name is a macro for a {@code double}.
     *
     * @since 0.2
     */
    public KernelImage withConstant(String name, double value) {
        return withConstant(name, SourceText.realLiteral(value, Double.toString(value)));
    }

    /**
     * Returns a copy in whose source texts the name is a macro for 1 or 0.
     *
     * @since 0.2
     */
    public KernelImage withConstant(String name, boolean value) {
        return withConstant(name, value ? 1 : 0);
    }

    /**
     * Returns a copy in whose source texts the name is a macro for a piece of code, such as a type.
     *
     * @throws BadArgumentException if the name is no identifier, or the code is not one line
     * @since 0.2
     */
    public KernelImage withConstant(String name, String code) {
        SourceText.checkConstant(name, code);
        return mapSources(source -> source.withConstant(name, code));
    }

    private KernelImage mapSources(UnaryOperator<SourceText> change) {
        return map(variant -> variant.code instanceof SourceText source
                ? new Variant(variant.form, change.apply(source), variant.target)
                : variant);
    }

    private KernelImage map(UnaryOperator<Variant> change) {
        return new KernelImage(variants.stream().map(change).toList());
    }

    /**
     * Returns each form as an image of its own, in the order given.
     *
     * @since 0.2
     */
    public List<KernelImage> variants() {
        return variants.size() == 1
                ? List.of(this)
                : variants.stream().map(one -> new KernelImage(List.of(one))).toList();
    }

    /** Returns how the code is given. Asking for another form throws {@link UnsupportedFeatureException}. */
    public Form form() {
        return variants.get(0).form;
    }

    /**
     * Returns the {@linkplain #forTarget target} in lower case, if there is one.
     *
     * @since 0.2
     */
    public Optional<String> target() {
        return Optional.of(variants.get(0).target).filter(target -> !target.isEmpty());
    }

    /** Returns a copy of a {@link Form#BINARY}. */
    public byte[] binary() {
        return ((byte[]) code(Form.BINARY)).clone();
    }

    /**
     * Returns the text of a {@link Form#SOURCE} or {@link Form#PORTABLE} image, ready for the compiler. Constants and a
     * file name come first, as {@code #define} and {@code #line} directives.
     */
    public String source() {
        return text().forCompiler();
    }

    /**
     * Returns the file name of source text, which is {@code kernel.cl} unless it was set.
     *
     * @since 0.2
     */
    public String fileName() {
        return text().fileNameOrDefault();
    }

    /** Returns the compiler options of a {@link Form#SOURCE}. Portable source has none. */
    public String buildOptions() {
        return text().options();
    }

    /** Returns the kernels of a {@link Form#JAVA} image. */
    @SuppressWarnings("unchecked") // The form fixes the type.
    public Map<String, JavaKernel> javaKernels() {
        return (Map<String, JavaKernel>) code(Form.JAVA);
    }

    private SourceText text() {
        return (SourceText) code(form() == Form.PORTABLE ? Form.PORTABLE : Form.SOURCE);
    }

    private Object code(Form wanted) {
        if (form() != wanted) {
            throw new UnsupportedFeatureException("This backend takes kernels in " + word(wanted)
                    + " form, but the image is in " + word(form()) + " form.");
        }
        return variants.get(0).code;
    }

    private static String word(Form form) {
        return form.name().toLowerCase(Locale.ROOT);
    }

    /** Lists the forms, such as {@code binary for cuda:sm_90, portable, java}. */
    @Override
    public String toString() {
        return variants.stream()
                .map(variant -> word(variant.form) + (variant.target.isEmpty() ? "" : " for " + variant.target))
                .collect(Collectors.joining(", "));
    }
}
