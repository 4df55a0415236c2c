package io.accelport.dlpack;

/** The two managed structures of {@code dlpack.h}, with the offsets that they have where pointers are 64 bits. */
enum Form {
    LEGACY("dltensor", 0, 56, 64),
    VERSIONED("dltensor_versioned", 32, 16, 80);

    static final int MAJOR_VERSION = 1;
    static final int MINOR_VERSION = 3;

    // Only the versioned form has these.
    static final int MAJOR = 0;
    static final int MINOR = 4;
    static final int FLAGS = 24;
    static final long READ_ONLY = 1;

    final String capsuleName;
    final int tensor;
    final int deleter;
    final int size;

    Form(String capsuleName, int tensor, int deleter, int size) {
        this.capsuleName = capsuleName;
        this.tensor = tensor;
        this.deleter = deleter;
        this.size = size;
    }
}
