# NVTX under both of its library names, with its headers.
conda_env nvtx13 --no-deps cuda-nvtx=13.2 cuda-nvtx-dev=13.2
conda_env nvtx12 --no-deps cuda-nvtx=12.4
