package io.accelport.runtime;

/** A function of a {@link KernelModule}, for {@link DeviceStream#launch}. It is valid until the module is closed. */
public final class Kernel {
    private final KernelModule module;
    private final String name;
    private final long handle;
    private final boolean asserts;

    Kernel(KernelModule module, String name, long handle, boolean asserts) {
        this.module = module;
        this.name = name;
        this.handle = handle;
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
