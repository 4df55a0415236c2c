package io.accelport.runtime;

import io.accelport.spi.kernel.KernelParameter;
import io.accelport.spi.kernel.LaunchShape;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;

/** A function of a {@link KernelModule}, for {@link DeviceStream#launch}. It is valid until the module is closed. */
public final class Kernel {
    private final KernelModule module;
    private final String name;
    private final long handle;
    private final KernelSignature signature;
    private final boolean asserts;

    Kernel(KernelModule module, String name, long handle, KernelSignature signature, boolean asserts) {
        this.module = module;
        this.name = name;
        this.handle = handle;
        this.signature = signature;
        this.asserts = asserts;
    }

    /** Returns the module that it is in. */
    public KernelModule module() {
        return module;
    }

    /** Returns its name there. */
    public String name() {
        return name;
    }

    /**
     * Returns the parameters that a launch gives arguments for, if the driver, the image or the compiler tells them. Every
     * launch is checked against them.
     *
     * @since 0.2
     */
    public Optional<List<KernelParameter>> parameters() {
        return signature.parameters(asserts);
    }

    /**
     * Returns the most threads that a block of this kernel can have, if that is known. It can be below the device's limit.
     *
     * @since 0.2
     */
    public OptionalInt maxBlockThreads() {
        return signature.maxBlockThreads();
    }

    void check(LaunchShape shape, ArgumentList arguments) {
        signature.check(this, shape, arguments);
    }

    long handle() {
        return handle;
    }

    boolean asserts() {
        return asserts;
    }

    @Override
    public String toString() {
        return "kernel " + name + " on " + module.device();
    }
}
