package io.accelport.plugin.hip;

import io.accelport.plugin.support.LibrarySearch;

/** Where ROCm's libraries may be. */
final class Rocm {
    private Rocm() {}

    static LibrarySearch search(String description) {
        return LibrarySearch.of(HipProvider.TYPE, description)
                .home("ROCM_PATH", "lib")
                .home("HIP_PATH", "lib", "bin")
                .folders("/opt/rocm/lib");
    }

    /** Finds the compiler of any release, for compiling without a runtime. */
    static LibrarySearch hiprtc() {
        return hiprtc(7);
    }

    /** A runtime may refuse the code objects of a newer major release. */
    static LibrarySearch hiprtc(int newestMajor) {
        LibrarySearch search = alsoInPython("hiprtc").remedy("Install ROCm, or conda-forge's hip-runtime-amd.");
        for (int major = newestMajor; major >= 5; major--) {
            search.linux("libhiprtc.so." + major);
        }
        return search;
    }

    static LibrarySearch comgr() {
        return alsoInPython("AMD's code object manager")
                .option("comgr_library")
                .linux("libamd_comgr.so.3", "libamd_comgr.so.2", "libamd_comgr.so");
    }

    /** The library of another major release would load a second runtime, which knows none of this one's streams. */
    static LibrarySearch hipblas(HipVersion runtime) {
        return alsoInPython("hipBLAS")
                .linux(runtime.major() >= 7 ? "libhipblas.so.3" : "libhipblas.so.2", "libhipblas.so")
                .windows("hipblas.dll", "libhipblas.dll")
                .remedy("Install the hipblas package of ROCm 6 or later, in the runtime's release.");
    }

    /** The first library is that of rocprofv3, and the others are those of the older rocprof. */
    static LibrarySearch roctx() {
        return alsoInPython("ROCTx")
                .linux("librocprofiler-sdk-roctx.so.1", "libroctx64.so.4", "libroctx64.so")
                .remedy("Install ROCm's rocprofiler-sdk-roctx or roctracer package.");
    }

    private static LibrarySearch alsoInPython(String description) {
        return search(description).condaAndPip("_rocm_sdk_core/lib", "_rocm_sdk_libraries/lib");
    }
}
