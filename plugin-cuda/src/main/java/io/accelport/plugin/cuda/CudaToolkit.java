package io.accelport.plugin.cuda;

import io.accelport.plugin.support.LibrarySearch;
import java.util.stream.IntStream;

/**
 * Where the toolkit's libraries may be.
 *
 * @param newestMajor the newest major release to look for, since a driver runs nothing from a newer one than its own
 */
record CudaToolkit(int newestMajor) {
    /** For compiling without a driver. */
    static final CudaToolkit ANY = new CudaToolkit(13);

    static CudaToolkit forDriver(int version) {
        return version < 11_000 ? ANY : new CudaToolkit(version / 1000);
    }

    LibrarySearch nvrtc() {
        LibrarySearch search = search("NVRTC", "cuda-nvrtc", "cuda_nvrtc");
        majors().forEach(major -> search.linux("libnvrtc.so." + (major == 11 ? "11.2" : major))
                .windows("nvrtc64_" + major + (major == 11 ? "2" : "0") + "_0.dll"));
        return search;
    }

    LibrarySearch cublas() {
        LibrarySearch search = search("cuBLAS", "libcublas", "cublas");
        majors().forEach(major -> search.linux("libcublas.so." + major).windows("cublas64_" + major + ".dll"));
        return search;
    }

    /** CUDA 13 has only the first of these libraries, and older toolkits have only the second. */
    LibrarySearch nvtx() {
        return search("NVTX", "cuda-nvtx", "nvtx")
                .linux("libnvtx3interop.so.1", "libnvToolsExt.so.1")
                .windows("nvToolsExt64_1.dll");
    }

    private IntStream majors() {
        return IntStream.iterate(newestMajor, major -> major >= 11, major -> major - 1);
    }

    private LibrarySearch search(String name, String condaPackage, String pipFolder) {
        String pipPackage = "nvidia-" + pipFolder.replace('_', '-') + (newestMajor < 13 ? "-cu" + newestMajor : "");
        return LibrarySearch.of(CudaProvider.TYPE, name)
                .home("CUDA_HOME", "lib64", "lib")
                .home("CUDA_PATH", "lib64", "bin", "bin/x64")
                .condaAndPip(
                        "nvidia/cu" + newestMajor + "/lib",
                        "nvidia/" + pipFolder + "/lib",
                        "nvidia/" + pipFolder + "/bin")
                .folders("/usr/local/cuda/lib64", "/opt/cuda/lib64")
                .remedy("Install the CUDA " + newestMajor + " toolkit, conda-forge's " + condaPackage + " or pip's "
                        + pipPackage + ".");
    }
}
