package io.accelport.allocator.internal.settings;

/** A settings string and the name of the place where it was set. */
record Source(String name, String text) {
    /** Such a string may hold keys and values that only PyTorch knows. */
    boolean isSharedWithPyTorch() {
        return name.startsWith("PYTORCH_");
    }

    String at(int position) {
        return "Allocator settings from " + name + ", position " + (position + 1) + ": ";
    }
}
