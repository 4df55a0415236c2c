# What the fake drivers are built with and checked against: a C compiler, the vendors' real headers, and the two real
# libraries that load without a GPU. The tests find the conda environments by their names in $CI_TOOLS.

apt_install gcc g++ libc6-dev libamdhip64-dev

export CUDA_HOME=${CUDA_HOME:-/usr/local/cuda}
if [[ ! -x $CUDA_HOME/bin/nvcc || ! -f $CUDA_HOME/include/cuda.h ]]; then
  conda_env cuda cuda-nvcc-impl cuda-cudart-dev cuda-version=13
  CUDA_HOME=$CI_TOOLS/cuda
fi
[[ -f $CUDA_HOME/lib64/stubs/libcuda.so ]] || conda_env cuda-stub cuda-driver-dev
[[ -f ${NCCL_HOME:-/usr}/include/nccl.h ]] || conda_env nccl nccl
