package io.accelport.doubles;

import java.util.List;
import java.util.Locale;

/** The drivers that have a fake driver. */
public enum Vendor {
    /** NVIDIA's driver API and NCCL. */
    CUDA(700, new Library("libcuda.so.1", "cuda"), new Library("libnccl.so.2", "nccl", "collective")),
    /** AMD's HIP runtime and RCCL. */
    HIP(700, new Library("libamdhip64.so", "hip"), new Library("librccl.so.1", "nccl", "collective")),
    /** Cambricon's CNRT, CNDrv, CNNL and CNCL. */
    BANG(
            100131,
            new Library("libcnrt.so", "cnrt"),
            new Library("libcndrv.so", "cndrv"),
            new Library("libcnnl.so", "cnnl"),
            new Library("libcncl.so", "cncl", "collective")),
    /** Huawei's AscendCL and HCCL. */
    NPU(507015, new Library("libascendcl.so", "acl"), new Library("libhccl.so", "hccl", "collective"));

    /** A library's file name and the folders of C sources that it is linked from. */
    record Library(String file, List<String> folders) {
        Library(String file, String... folders) {
            this(file, List.of(folders));
        }
    }

    private final int illegalAccess;

    @SuppressWarnings("ImmutableEnumChecker") // List.of is immutable.
    private final List<Library> libraries;

    Vendor(int illegalAccess, Library... libraries) {
        this.illegalAccess = illegalAccess;
        this.libraries = List.of(libraries);
    }

    /** Returns the name of the device type, such as {@code cuda}. */
    public String type() {
        return name().toLowerCase(Locale.ROOT);
    }

    /** Returns the code with which the fake driver reports a kernel's illegal access. */
    public int illegalAccess() {
        return illegalAccess;
    }

    /** The driver itself comes first. */
    List<Library> libraries() {
        return libraries;
    }
}
