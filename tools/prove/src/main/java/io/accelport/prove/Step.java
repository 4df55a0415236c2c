package io.accelport.prove;

import java.util.Locale;

/** The steps, in their order. The short ones come first, and those that may disturb the card last. */
enum Step {
    DEVICE("Device"),
    KERNELS("Portable kernels"),
    GEMM("Matrix products"),
    ASSERTION("A failing assertion"),
    GRAPHS("Graphs"),
    SWAPS("Swaps under load"),
    ENCODER("The encoder"),
    TIMES("Times"),
    JNA("Conformance through JNA"),
    FOREIGN("Conformance through the foreign-function API"),
    FILL("A full card"),
    FAULT("A kernel's fault");

    private final String title;

    Step(String title) {
        this.title = title;
    }

    String title() {
        return title;
    }

    /** Returns the name that {@code --steps} takes. */
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
