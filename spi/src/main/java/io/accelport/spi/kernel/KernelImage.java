package io.accelport.spi.kernel;

import io.accelport.spi.UnsupportedFeatureException;
import java.util.Locale;
import java.util.Map;

/** The code of a module, in one of the forms that backends take. Immutable. */
public final class KernelImage {
    /** How the code is given. */
    public enum Form {
        /** What the vendor's compiler wrote, including assembly text that the driver finishes. */
        BINARY,
        /** Source text that the driver compiles. */
        SOURCE,
        /** Java objects, for a backend that runs on the host. */
        JAVA
    }

    private final Form form;
    private final byte[] binary;
    private final String source;
    private final String buildOptions;
    private final Map<String, JavaKernel> javaKernels;

    private KernelImage(Form form, byte[] binary, String source, String options, Map<String, JavaKernel> kernels) {
        this.form = form;
        this.binary = binary;
        this.source = source;
        this.buildOptions = options;
        this.javaKernels = kernels;
    }

    /** Wraps a copy of a compiled module. */
    public static KernelImage ofBinary(byte[] binary) {
        return new KernelImage(Form.BINARY, binary.clone(), "", "", Map.of());
    }

    /** Wraps source text. */
    public static KernelImage ofSource(String source) {
        return ofSource(source, "");
    }

    /** Wraps source text and the options for its compiler. */
    public static KernelImage ofSource(String source, String buildOptions) {
        return new KernelImage(Form.SOURCE, new byte[0], source, buildOptions, Map.of());
    }

    /** Wraps Java kernels under their names. */
    public static KernelImage ofJava(Map<String, JavaKernel> kernels) {
        return new KernelImage(Form.JAVA, new byte[0], "", "", Map.copyOf(kernels));
    }

    /** Returns how the code is given. Asking for another form throws {@link UnsupportedFeatureException}. */
    public Form form() {
        return form;
    }

    /** Returns a copy of a {@link Form#BINARY}. */
    public byte[] binary() {
        require(Form.BINARY);
        return binary.clone();
    }

    /** Returns the text of a {@link Form#SOURCE}. */
    public String source() {
        require(Form.SOURCE);
        return source;
    }

    /** Returns the compiler options of a {@link Form#SOURCE}. */
    public String buildOptions() {
        require(Form.SOURCE);
        return buildOptions;
    }

    /** Returns the kernels of a {@link Form#JAVA} image. */
    public Map<String, JavaKernel> javaKernels() {
        require(Form.JAVA);
        return javaKernels;
    }

    private void require(Form wanted) {
        if (form != wanted) {
            throw new UnsupportedFeatureException("This backend takes kernels in "
                    + wanted.name().toLowerCase(Locale.ROOT) + " form, but the image is in "
                    + form.name().toLowerCase(Locale.ROOT) + " form.");
        }
    }
}
