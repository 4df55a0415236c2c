# NVIDIA's compiler, and the headers and real libraries that the declarations are checked against. hiprtc is part of rocm.
conda_env nvrtc cuda-nvrtc=13.4
conda_env cuda-declarations --no-deps cuda-nvrtc-dev libcublas-dev cuda-compat-impl
