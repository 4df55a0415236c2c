package io.accelport.doubles;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assumptions;

/**
 * Finds the tools, headers and real libraries that tests need. Where one is missing the test is skipped with the reason,
 * unless the variable {@code CI} is {@code true}: there it fails.
 */
public final class Prerequisites {
    private static final List<String> LIBRARY_FOLDERS =
            List.of("/usr/lib/x86_64-linux-gnu", "/usr/lib/aarch64-linux-gnu", "/usr/lib64", "/opt/rocm/lib");

    private Prerequisites() {}

    /** Returns what was found, or else skips or fails the test. */
    public static <T> T require(Optional<T> found, String whatIsMissing) {
        return require(found, whatIsMissing, Boolean.parseBoolean(System.getenv("CI")));
    }

    static <T> T require(Optional<T> found, String whatIsMissing, boolean inCi) {
        if (found.isEmpty() && inCi) {
            throw new AssertionError("CI may not skip this test, which needs " + whatIsMissing + ".");
        }
        return found.orElseGet(() -> Assumptions.abort("This test needs " + whatIsMissing + "."));
    }

    /** Returns the C compiler: the program that {@code CC} names, or else {@code gcc} or {@code cc}. */
    public static Path compiler() {
        require(Optional.of(System.getProperty("os.name")).filter("Linux"::equals), "Linux");
        Stream<String> names = Stream.concat(variable("CC"), Stream.of("gcc", "cc"));
        return require(names.flatMap(Prerequisites::onPath).findFirst(), "a C compiler (gcc, or set CC)");
    }

    /** Returns the folder of stock OSGi containers and third-party bundles. */
    public static Path containers() {
        return folderWith(".packages", ciTool("containers"), "Karaf, Felix and Equinox (.ci/setup.d/containers.sh)");
    }

    /** Returns NVIDIA's compiler. */
    public static Path nvcc() {
        Stream<Path> inToolkits = cudaToolkits().map(home -> home.resolve("bin/nvcc"));
        return first(Stream.concat(inToolkits, onPath("nvcc")), "nvcc (set CUDA_HOME)");
    }

    /** Returns the folder that holds the real {@code cuda.h}. */
    public static Path cudaHeaders() {
        return folderWith("cuda.h", inCudaToolkits("include"), "the CUDA headers (set CUDA_HOME)");
    }

    /** Returns the folder that holds the real {@code hip/hip_runtime_api.h}. */
    public static Path hipHeaders() {
        Stream<Path> folders = Stream.concat(variable("ROCM_PATH"), Stream.of("/usr", "/opt/rocm"))
                .map(root -> Path.of(root, "include"));
        return folderWith("hip/hip_runtime_api.h", folders, "the HIP headers (Debian's libamdhip64-dev)");
    }

    /** Returns the folder that holds the real {@code nccl.h}. */
    public static Path ncclHeaders() {
        Stream<Path> homes = Stream.of(variable("NCCL_HOME").map(Path::of), ciTool("nccl"), Stream.of(Path.of("/usr")))
                .flatMap(paths -> paths);
        return folderWith("nccl.h", homes.map(home -> home.resolve("include")), "NCCL's header (set NCCL_HOME)");
    }

    /** Returns AMD's real HIP library, which loads without a GPU. */
    public static Path hipLibrary() {
        Stream<Path> files = LIBRARY_FOLDERS.stream().map(folder -> Path.of(folder, "libamdhip64.so"));
        return first(files, "the real HIP library (Debian's libamdhip64-dev)");
    }

    /** Returns NVIDIA's stub of {@code libcuda}, which exports every symbol and answers each call with 34. */
    public static Path cudaStub() {
        Stream<Path> inToolkits = Stream.concat(inCudaToolkits("lib/stubs"), inCudaToolkits("lib64/stubs"))
                .map(folder -> folder.resolve("libcuda.so"));
        return first(
                Stream.concat(variable("CUDA_STUB_LIBRARY").map(Path::of), inToolkits),
                "the CUDA stub library (conda-forge's cuda-driver-dev; set CUDA_STUB_LIBRARY)");
    }

    /** Returns the file that registers PoCL, a real OpenCL driver for the CPU. */
    public static Path pocl() {
        return require(
                Optional.of(Path.of("/etc/OpenCL/vendors/pocl.icd")).filter(Files::exists),
                "PoCL (Debian's pocl-opencl-icd)");
    }

    /** Returns a library of the system's. */
    public static Path library(String file, String debianPackage) {
        return first(
                LIBRARY_FOLDERS.stream().map(folder -> Path.of(folder, file)),
                file + " (Debian's " + debianPackage + ")");
    }

    /** Returns a conda-forge environment that a script in {@code .ci/setup.d} has made under this name. */
    public static Path condaEnvironment(String name, String condaPackage) {
        return first(
                ciTool(name),
                "conda-forge's " + condaPackage + " in " + ciTools().resolve(name));
    }

    static Path ciTools() {
        return ciTool("").findFirst().orElseThrow();
    }

    /** The compiler options that make a vendor's real headers visible; none where they are not public. */
    static List<String> headerOptions(Vendor vendor) {
        return switch (vendor) {
            case CUDA -> List.of("-isystem", cudaHeaders().toString());
            case HIP -> List.of("-idirafter", hipHeaders().toString(), "-D__HIP_PLATFORM_AMD__");
            case BANG, NPU -> List.of();
        };
    }

    private static Stream<Path> cudaToolkits() {
        Stream<Path> named = Stream.concat(variable("CUDA_HOME"), Stream.of("/usr/local/cuda"))
                .map(Path::of);
        return Stream.concat(named, Stream.concat(ciTool("cuda"), ciTool("cuda-stub")));
    }

    private static Stream<Path> inCudaToolkits(String folder) {
        return cudaToolkits()
                .flatMap(home -> Stream.of("", "targets/x86_64-linux", "targets/sbsa-linux")
                        .map(target -> home.resolve(target).resolve(folder)));
    }

    /** What {@code .ci/run} has installed on this machine serves later runs outside it too. */
    private static Stream<Path> ciTool(String name) {
        Stream<String> usual = Stream.concat(
                        variable("XDG_CACHE_HOME"), Stream.of(System.getProperty("user.home") + "/.cache"))
                .map(cache -> cache + "/accelport-ci");
        return Stream.concat(variable("CI_TOOLS"), usual).map(tools -> Path.of(tools, name));
    }

    private static Path folderWith(String file, Stream<Path> folders, String whatIsMissing) {
        return require(folders.filter(it -> Files.exists(it.resolve(file))).findFirst(), whatIsMissing);
    }

    private static Path first(Stream<Path> files, String whatIsMissing) {
        return require(files.filter(Files::exists).findFirst(), whatIsMissing);
    }

    private static Stream<Path> onPath(String program) {
        return variable("PATH")
                .flatMap(path -> Stream.of(path.split(File.pathSeparator, -1)))
                .map(folder -> Path.of(folder).resolve(program))
                .filter(Files::isExecutable);
    }

    private static Stream<String> variable(String name) {
        return Stream.ofNullable(System.getenv(name)).filter(value -> !value.isBlank());
    }
}
