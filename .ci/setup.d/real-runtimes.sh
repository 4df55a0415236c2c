# The vendors' own runtimes that work without an accelerator. RealRuntime finds them by their names in $CI_TOOLS.
conda_env intel-opencl intel-opencl-rt=2026.2
conda_env pocl7 pocl-cpu=7.1
conda_env rocm hip-runtime-amd=6.3.3
